"""The stack of template.yaml, wired together on the embedded AWS and a virtual clock."""

import json
import math
import random
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, Self

import time_machine
from botocore.awsrequest import AWSPreparedRequest, AWSRequest

from lull.app.context import Context, load_policy
from lull.config.durations import parse_duration
from lull.config.vocabulary import Refused
from lull_tools import overlay, project
from lull_tools.local import calls, gateway, idle, stack
from lull_tools.local.agenda import Agenda, moment
from lull_tools.local.behaviour import Behaviour
from lull_tools.local.calls import Hook
from lull_tools.local.clients import Connection
from lull_tools.local.cloud import Cloud
from lull_tools.local.cloudwatch import CloudWatch
from lull_tools.local.functions import Crash, Functions
from lull_tools.local.invocation import Invocation, Running
from lull_tools.local.invoker import invoke
from lull_tools.local.outside import Outside
from lull_tools.local.polling import QueuePoller
from lull_tools.local.providers import PUSH_APPLICATIONS
from lull_tools.local.queues import Queue
from lull_tools.local.sandbox import sandbox
from lull_tools.local.schedules import Scheduler
from lull_tools.local.secrets import Secrets
from lull_tools.local.sockets import Socket
from lull_tools.local.streams import StreamPoller
from lull_tools.local.template import ACCOUNT, blaming, name_in, source_of
from lull_tools.parameters import for_providers, settable, urgent_lane
from lull_tools.simulate.output import Metric

When = datetime | str
HowLong = timedelta | str


def instant(when: When) -> datetime:
    at = datetime.fromisoformat(when) if isinstance(when, str) else when
    if at.tzinfo is None:
        raise Refused(f"{when} has no offset; add one, such as Z or -05:00")
    return at


class Runtime:
    """Open from construction until `close`, or the end of a `with` block. A process has one at a time.

    Nothing runs until time is advanced or `settle` is called. With `shortcuts` off, every call is signed, and
    its answer written out and read again. No provider is called, except that with `loopback`
    a request to a server on this machine really goes. Give it the host names, if a test leads others there.
    """

    def __init__(
        self,
        profile: Path | str = project.SHIPPED_PROFILE,
        start: When = "2027-01-12T12:00:00Z",
        *,
        seed: int = 0,
        parameters: Mapping[str, str] | None = None,
        behaviour: Behaviour | None = None,
        threads: int = 1,
        shortcuts: bool = True,
        loopback: bool | Collection[str] = False,
        template: Path | None = None,
    ) -> None:
        self.behaviour = behaviour or Behaviour()
        self.behaviour.random = random.Random(seed)
        self.agenda = Agenda(instant(start).timestamp(), self.behaviour.random)
        self.running = Running(self.agenda)
        self._parameters, self._threads = dict(parameters or {}), threads
        self._source = source_of(template) if template else None
        self._deployed: dict[str, str] = {}  # all the stack's parameters
        self.settings: dict[str, str] = {}  # for every function's environment, from the next deploy on
        self._streaming: set[str] = set()
        self.secrets = Secrets()
        self.outside = Outside(lambda call: self.cloud.answer(call), self.running, self.secrets, loopback=loopback)
        with ExitStack() as self._undo:
            connection = Connection(lambda call: self.cloud.answer(call), self.running, shortcuts)
            self._undo.enter_context(sandbox(connection, self.outside, self.running, seed))
            self._system_clock = self._undo.enter_context(time_machine.travel(self.agenda.now, tick=False))
            self.functions = Functions(self.agenda, self.running, self.behaviour, self._system_clock)
            self._install(profile)
            with blaming(self.stack.path):
                self._wire()
            self._undo = self._undo.pop_all()

    def close(self) -> None:
        self._undo.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # ---- Time

    @property
    def now(self) -> datetime:
        return moment(self.agenda.now)

    def advance_to(self, when: When, *, settle: bool = True) -> None:
        """Runs everything due by then. Without `settle`, what is due at that very instant waits."""
        until = instant(when).timestamp()
        if until < self.agenda.now:
            raise Refused(f"{when} is in the past: the time is {self.now.isoformat()}")
        self.agenda.run(until if settle else math.nextafter(until, 0))
        self.agenda.now = until
        self._system_clock.move_to(until)

    def advance(self, duration: HowLong) -> None:
        self.advance_to(self.now + parse_duration(duration))

    def settle(self) -> None:
        """Runs everything that is due now."""
        self.agenda.run(self.agenda.now)

    def step(self) -> bool:
        """Runs one thing that is due now, if there is one. From a hook, this lets a second worker cut in."""
        return self.agenda.step(self.agenda.now)

    def at(self, when: When, action: Callable[[], object]) -> None:
        self.agenda.add(instant(when).timestamp(), action)

    # ---- Reaching in

    def intercept(self, hook: Hook) -> Hook:
        """Puts `hook(call, proceed)` round every call from now on. Earlier hooks go round later ones."""
        self.cloud.hooks.append(hook)
        return hook

    def deploy(self, profile: Path | str, parameters: Mapping[str, str] | None = None) -> None:
        """Reads the profile afresh and starts every function cold. Tables and queues keep their contents."""
        load_policy.cache_clear()
        self._parameters |= parameters or {}
        self._install(profile)
        self.cloud.bus.rules = self.stack.rules
        old = set(self.cloud.sqs.queues)
        self.cloud.sqs.deploy(self.stack.queues)
        self.cloud.add_secrets(self.stack)
        self._follow_streams()
        for name, function in self.stack.functions.items():
            for source in function.events("SQS"):
                if name_in(source["Queue"]) not in old:
                    QueuePoller(name, source, self.cloud, self.functions, self.agenda, self.behaviour)

    def roll_out(self, profile: Path | str, function: str) -> None:
        """Gives one function another profile and leaves the rest as they are, as in the middle of a deploy."""
        config = str(Path(profile).resolve())
        self.policy = load_policy(config)
        self.secrets.install(self.policy)
        self.functions.update(function, {"LULL_CONFIG": config})
        self.environment["LULL_CONFIG"] = config
        self.lull = Context.from_env(self.environment)

    def invoke(self, function: str, event: Any) -> Any:
        """Runs a function now, by the name of its folder. Raises what it raises."""
        run = self.functions.run(function, event)
        if run.error:
            raise run.error
        return run.response

    def http(
        self,
        method: str,
        target: str,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
        caller: str = f"arn:aws:iam::{ACCOUNT}:user/local",
    ) -> dict[str, Any]:
        """A request to the HTTP API; returns the function's response. A body that isn't bytes is sent as JSON."""
        if not isinstance(body, bytes | None):
            body, headers = json.dumps(body).encode(), {"content-type": "application/json", **(headers or {})}
        request = (method, target, headers or {}, body or b"", caller, self.agenda.now)
        try:
            return dict(self.invoke(*gateway.http_event(self.stack.functions, *request)))
        except gateway.NoRoute:
            return {
                "statusCode": 404,
                "headers": {"Content-Type": "application/json"},
                "body": '{"message":"Not Found"}',
            }

    def open_socket(self, url: str) -> Socket:
        """For live updates, at the URL from POST /me/ticket. Raises `NotOpened`."""
        return self.cloud.sockets.open(self.stack, url, self.invoke)

    def serve(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[int, dict[str, str], bytes]:
        """Answers a raw AWS request from outside the process."""
        request = AWSPreparedRequest(method, url, AWSRequest(headers=headers).headers, body, False)
        with self.operator():
            try:
                call = calls.decode(request, self.running.current)
                reply = self.cloud.answer(call)
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as fault:
                # No SDK has checked this request's shape, and the local services assume that one has.
                call = calls.Call(self.running.current, "", "", {})
                reply = calls.error(400, "SerializationException", f"The request is malformed: {fault!r}")
        return reply.status, *calls.encode(call, reply)

    @contextmanager
    def operator(self) -> Iterator[Context]:
        """The pipeline's own context, as the command line has it. Calls made inside belong to no function."""
        with self.functions.acting(Invocation(None, self.agenda.now)):
            yield self.lull

    # ---- Looking on

    def queue(self, name: str) -> Queue:
        """By its logical id in the template."""
        return self.cloud.sqs.queue(name)

    def metrics(self, name: str | None = None) -> list[Metric]:
        return [metric for metric in self.functions.output.metrics() if name in (None, metric.name)]

    def logs(self) -> list[dict[str, Any]]:
        return self.functions.output.logs()

    @property
    def crashes(self) -> list[Crash]:
        return self.functions.crashes

    # ---- Wiring

    def _install(self, profile: Path | str) -> None:
        config = str(Path(profile).resolve())
        policy = load_policy(config)
        self.secrets.install(policy)
        derived = urgent_lane(policy) | for_providers(policy, self._deployed)
        source = self._source = self._source or overlay.stack_of(policy)  # A later profile may be a copy, elsewhere.
        given = {**settable(source, policy), "Reach": "live", **PUSH_APPLICATIONS}
        self.policy, self._deployed = policy, {**given, **derived, **self._parameters}
        with blaming(source.path):
            self.stack = stack.load(source, frozenset(self._deployed.items()))
            own = {"LULL_CONFIG": config, "LULL_THREADS": str(self._threads)}
            self.functions.deploy(self.stack.functions, own | self.settings)
            self.environment: dict[str, str] = {}
            for name in self.stack.functions:
                self.environment |= self.functions.environment(name)
            self.lull = Context.from_env(self.environment)

    def _wire(self) -> None:
        self.cloud = Cloud(self.stack, self.agenda, self.running, self.behaviour, self.secrets, self.outside)
        self.cloud.services["cloudwatch"] = CloudWatch(self.functions.output)
        self.cloud.services["lambda"] = partial(invoke, self.functions)
        self.files = self.cloud.s3
        self.table = self.cloud.dynamodb.tables[self.environment["LULL_TABLE"]]
        self.scheduler = Scheduler(self.functions, self.cloud.sqs, self.agenda, self.behaviour, self._has_work)
        for name, function in self.stack.functions.items():
            for source in function.events("SQS"):
                QueuePoller(name, source, self.cloud, self.functions, self.agenda, self.behaviour)
            for schedule in function.events("ScheduleV2"):
                self.scheduler.start(name, schedule)
        self._follow_streams()

    def _follow_streams(self) -> None:
        for name, function in self.stack.functions.items():
            for source in function.events("DynamoDB") if name not in self._streaming else ():
                StreamPoller(name, source, self.cloud, self.functions, self.agenda, self.behaviour)
            self._streaming.add(name)

    def _has_work(self, function: str) -> bool:
        return idle.has_work(function, self.table, self.lull, self.now)

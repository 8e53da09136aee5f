"""Plays a story under faults, until nothing is left to do."""

import json
import math
import random
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from unittest.mock import patch

from lull.app.deliver import batches
from lull.app.schedule import hold_queue
from lull.app.topics import audiences, walking
from lull.domain import bundles, fan_out, order, pacing
from lull.platform import limits
from lull.store.view import DUE_INDEX
from lull_tools.local.agenda import moment
from lull_tools.local.queues import QueueMessage
from lull_tools.local.world import World
from tests.faults import editions
from tests.faults.caller import Caller
from tests.faults.faults import OUTAGE_SECONDS, Faults, Injector
from tests.faults.reports import Reports
from tests.faults.rulebook import SHOWN, SKEW
from tests.faults.services import SECRET_WAYS, WAYS, Services, Trouble
from tests.faults.stories import Story
from tests.faults.witness import Witness
from tests.faults.workers import Workers

LONGEST_SECONDS = 4 * 86400
IDLE_LOOKS = 2  # since a stream record or a receipt may be on its way at the first


@dataclass
class Played:
    story: Story
    faults: Faults
    injector: Injector
    services: Services
    witness: Witness
    workers: Workers
    commands: list
    deploy: tuple = (math.inf, math.inf)  # when the first function was replaced, and the last
    # At the end
    items: list = field(default_factory=list)  # the main table
    inbox: list = field(default_factory=list)
    endpoints: set = field(default_factory=set)  # the tokens that SNS has
    queued: dict = field(default_factory=dict)  # queue -> the bodies left in it
    history: list = field(default_factory=list)
    outcomes: list = field(default_factory=list)
    crashes: list = field(default_factory=list)
    logs: list = field(default_factory=list)


def play(story, faults, seed=0, trap=None):
    """`trap(world)` may add hooks of its own, to aim a fault."""
    injector = Injector(faults, sweeping="no-sweep" not in story.chapters)
    options = {"seed": seed, "behaviour": injector, "parameters": {"DueShards": "1"}, "threads": limits.AT_ONCE}
    with (
        _small_limits(story, seed),
        World(editions.path(story), moment(story.start), **options) as world,
        (workers := Workers(world)).installed(),
    ):
        chance, world.workers = random.Random(seed), workers
        services = Services(world)
        witness = Witness(world, services, Reports(world, chance, chance.choice((0, 0, 0.7)) if faults.kinds else 0))
        caller = Caller(world, workers, witness, injector.met)
        played = Played(story, faults, injector, services, witness, workers, caller.commands)
        world.cloud.hooks.insert(0, workers.take_turn)
        injector.attach(world, services)
        if trap:
            trap(world)
        for name in story.people:
            world.save(story.person(name))
        for step in story.steps:
            world.agenda.add(step.at, partial(_take, step, world, caller, played))
        if "outage" in faults.kinds:
            injector.struck["outage"] += 1
            start = chance.choice(story.steps).at + chance.choice((0.01, 0.03, 1))
            world.agenda.add(start, partial(world.outage, "dynamodb", f"{OUTAGE_SECONDS}s"))
        if "provider outage" in faults.kinds and story.has_providers:
            injector.struck["provider outage"] += 1
            world.agenda.add(chance.choice(story.steps).at, partial(_break_a_provider, chance, world, services))

        queues = {name: world.queue(name) for name in world.stack.queues}
        world.advance_to(moment(story.steps[-1].at))
        idle = 0
        while idle < IDLE_LOOKS:
            world.advance("10m")
            in_time = world.agenda.now < story.start + LONGEST_SECONDS
            assert in_time or not workers.waiting, "a worker or a caller never finishes"
            idle = 0 if workers.waiting or (in_time and _busy(world, queues)) else idle + 1
        played.queued = {name: [message.body for message in queue] for name, queue in queues.items() if len(queue)}
        played.logs = world.logs()
        played.items = list(world.table.images.values())
        inbox = world.cloud.dynamodb.tables[world.environment["LULL_INBOX_TABLE"]]
        played.inbox = [item for item in inbox.images.values() if "text" in item]
        played.endpoints = {endpoint.token for endpoint in world.cloud.sns.backend.platform_endpoints.values()}
        played.history, played.outcomes = world.history() if story.has_outcomes else [], world.outcomes
        played.crashes = world.crashes
        return played


@contextmanager
def _small_limits(story, seed):
    """So that three of something are enough to reach the code for thousands."""
    limits = [
        (order, {"PART_SIZE": 4}),
        (bundles, {"SHOWN": SHOWN}),
        (fan_out, {"TO_A_STRETCH": 1, "TO_A_TURN": 2}),
        *((module, {"SMALL": 2}) for module in (fan_out, audiences, walking)),
        *[(hold_queue, {"AT_HAND": 2})] * (seed % 2 == 0),
        *[(batches, {"CROWD": 2})] * (seed % 4 < 2),
        *[(pacing, {"NEW_TABLE_WRITES": 8})] * story.is_paced,
    ]
    with ExitStack() as patches:
        for module, values in limits:
            patches.enter_context(patch.multiple(module, **values))
        yield


def _break_a_provider(chance, world, services):
    channel = chance.choice(("email", "sms", *editions.PROVIDERS))
    provider, way = chance.choice(editions.PROVIDERS[channel])["name"], chance.choice([*WAYS, *SECRET_WAYS])
    services.troubles.append(Trouble(channel, provider, way, until=world.agenda.now + chance.choice((5, 45, 400))))


def _busy(world, queues):
    working = any(len(queue) for name, queue in queues.items() if "DeadLetters" not in name and "Refused" not in name)
    timers = any(pk.startswith("DUE#") for pk, _ in world.table.images)
    return working or timers or bool(world.table.index(DUE_INDEX, world.agenda.now).partitions)


def _take(step, world, caller, played):
    if step.kind == "event" and step.facts.get("undelivered"):
        _park(step, world)
        played.workers.wait_until(step.at + 2 * SKEW)
        caller.give(step.as_command("redrive", queue="ingest"))
    elif step.kind == "event":
        world.emit("story", step.name, step.facts, moment(step.dated))
    elif step.kind == "fail":
        lasting = step.facts.get("times", math.inf), step.at + step.facts.get("seconds", math.inf)
        played.services.troubles.append(Trouble(step.name, step.facts["provider"], step.facts["way"], *lasting))
    elif step.kind == "rotate":
        played.services.rotate(step.name)
    elif step.kind == "receipts":
        played.witness.reports.coming[step.name].extend(step.facts["outcomes"])
    elif step.kind == "deploy":
        _deploy(step, world, caller, played)
    else:
        caller.give(step)


def _park(step, world):
    """As EventBridge does with an event that it could not deliver."""
    event = {"id": step.facts["key"], "source": "story", "detail-type": step.name, "detail": step.facts}
    body = json.dumps(event | {"time": f"{moment(step.dated):%Y-%m-%dT%H:%M:%SZ}"})
    world.queue("IngestDeadLetters").send(QueueMessage(body, step.at))


def _deploy(step, world, caller, played):
    """CloudFormation replaces the functions one by one, so old and new ones run together for a while."""
    if played.deploy[0] < math.inf:
        return
    functions = world.behaviour.random.sample(list(world.stack.functions), len(world.stack.functions))
    played.deploy = step.at, step.at + step.facts["seconds"]
    for number, function in enumerate(functions):
        played.workers.wait_until(step.at + step.facts["seconds"] * number / (len(functions) - 1))
        world.roll_out(editions.path(played.story, deployed=True), function)
        caller.knows_new_names |= function == "api"

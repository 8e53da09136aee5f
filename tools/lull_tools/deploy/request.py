"""What a deploy was asked to do, checked before anything is built."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lull.config.vocabulary import Channel, Refused
from lull.config.wording import quote, suggest
from lull.domain.policy import Policy
from lull.domain.reach import Reach
from lull_tools import overlay
from lull_tools.deploy.deployed import Deployed
from lull_tools.local import stack
from lull_tools.local.providers import PUSH_APPLICATIONS
from lull_tools.local.template import REGION, STACK, Source, Template, name_in, source_of
from lull_tools.overlay.replacement import TABLE
from lull_tools.parameters import (
    OPTIONAL_CHANNELS,
    REMEMBERED,
    Place,
    fault_in,
    for_providers,
    other_sources,
    settable,
    urgent_lane,
)

MAX_ENVIRONMENT = 4096
_MAX_QUEUE_NAME = 80
_LONG_REGION = "ap-southeast-2"
_NAME_SUFFIX = 13  # CloudFormation names a resource STACK-LogicalId-RANDOM


def stack_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,127}", text):
        raise Refused(f"{quote(text)} can't name a stack: use a letter, then up to 127 letters, digits and hyphens.")
    return text


def parameters(source: Source, policy: Policy, reach: str, settings: Sequence[str]) -> dict[str, str]:
    """`settings` are `Name=Value`, and outrank stack.yaml. A parameter left out keeps the value that the stack has."""
    if not reach.strip():
        raise Refused(
            "Say whom this stack may reach, with --reach (REACH= for make): 'live' for anyone, or a list such as "
            "'ana@example.com,@test.example.com,+12025550100,user-17'."
        )
    is_live = Reach.parse(reach).only is None
    values = {
        "Reach": reach,
        **urgent_lane(policy),
        **other_sources(policy),
        **for_providers(policy),
        "Checked": "true",
    }
    values["SendsEmail"] = "true" if policy.routes_using(Channel.EMAIL) else "false"
    declared = source.document.get("Parameters", {})
    if lacking := sorted(values.keys() - declared.keys()):
        raise Refused(f"{source.path}: the stack lacks the parameter {lacking[0]}, which this Lull sets.")
    free = declared.keys() - values.keys()
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise Refused(f"{quote(setting)} must be Name=Value, such as AlarmEmail=ops@example.com.")
        if name in REMEMBERED and value == values[name] == "false":
            continue  # See `remembering`.
        if name in values:
            raise Refused(f"{name} is given twice." if name in free else f"{name} comes from --reach or the profile.")
        if name not in free:
            raise Refused(f"The stack has no parameter {quote(name)}{suggest(name, free)}")
        values[name] = value
    for name, value in values.items():
        if fault := fault_in(value, declared[name]):
            raise Refused(f"{name} is {quote(value)}, but {fault}.")
    if is_live:
        _require_countries(policy)
    return settable(source, policy) | values


def remembering(earlier: Mapping[str, str], settings: Sequence[str]) -> dict[str, str]:
    """The stack's parameters, less the former providers that the settings say to forget."""
    return {name: value for name, value in earlier.items() if f"{name}=false" not in settings}


def kept(source: Source, present: Deployed) -> dict[str, str]:
    """The values that SAM leaves as the stack has them, and that another tool would reset."""
    declared = source.document["Parameters"]
    readable = (name for name in declared if str(declared[name].get("NoEcho")).lower() != "true")
    return {name: present.parameters[name] for name in readable if name in present.parameters}


def check_overlay(policy: Policy) -> None:
    """A deploy without the project's stack.yaml would delete what that adds."""
    here = Path(overlay.NAME).resolve()
    if here.exists() and Path("example.yaml").exists() and not overlay.files_of(policy):
        raise Refused(
            f"{policy.path} would be deployed without {here}. To use that file, make the profile extend one "
            f"beside it. To do without, put an empty {overlay.NAME} beside the profile."
        )


def losses(present: Deployed, values: Mapping[str, str]) -> Iterator[str]:
    """A channel's queues go only once its sender has ended what they held: nothing else would wake those messages."""
    for channel, name in OPTIONAL_CHANNELS.items():
        was = present.parameters.get(name)
        if values[name] == "false" and (was == "true" or channel in present.busy_channels):
            raise Refused(
                f"{channel} may still have messages in its queues. Deploy without {name}=false, and try it later."
            )
        if was == "true" and values[name] != "true":
            yield f"this deploy removes the channel {channel}: its waiting messages will end as dropped, no_address"


def check_tables(source: Source, name: str, place: Place, present: Deployed, values: Mapping[str, str]) -> None:
    """Only the stack can tell whether a table's name, or its lack of one, is a change."""
    declared = source.document["Parameters"]
    given = {key: value for key, value in {**present.parameters, **values}.items() if key in declared}
    pseudo = {"AWS::StackName": name, "AWS::Region": place.region, "AWS::AccountId": place.account}
    for logical_id, table in Template(source, given, pseudo).resources(TABLE).items():
        has, wanted = present.tables.get(logical_id), table.get("TableName")
        if has and (has != wanted if wanted else f"-{logical_id}-" not in has):
            raise Refused(
                f"The stack's {logical_id} is called {has}. With {f'the name {wanted}' if wanted else 'no TableName'}, "
                "this deploy would replace the table and leave its data behind. To keep a name that you gave it, "
                f"write `TableName: !Keep NAME` in stack.yaml; otherwise leave TableName out."
            )


def check_environments(template: Path | Source, name: str, values: Mapping[str, str]) -> None:
    """Lambda's limit, which CloudFormation would meet halfway through the deploy."""
    resources = source_of(template).document["Resources"]

    def deployed(value: str) -> str:
        own = name_in(value)
        if own not in resources:
            return name if value == STACK else value.replace(REGION, _LONG_REGION)
        full = f"{name}-{own}-{'x' * _NAME_SUFFIX}"
        limit = _MAX_QUEUE_NAME if resources[own]["Type"] == "AWS::SQS::Queue" else None
        return value.removesuffix(own).replace(REGION, _LONG_REGION) + full[:limit]

    # The stack may keep push applications from an earlier deploy.
    functions = stack.load(template, frozenset({**PUSH_APPLICATIONS, **values}.items())).functions
    for function in functions.values():
        environment = {variable: deployed(value) for variable, value in function.environment.items()}
        size = len(json.dumps(environment, ensure_ascii=False, separators=(",", ":")).encode())
        if size > MAX_ENVIRONMENT:
            raise Refused(
                f"The {function.name} function's environment would be about {size - MAX_ENVIRONMENT} bytes over "
                "Lambda's limit. Shorten Reach or the stack's name; an @domain can stand for many addresses."
            )


def doubts(policy: Policy, values: Mapping[str, str]) -> Iterator[str]:
    """What would deploy, and then not work as hoped."""
    senders = {"email.sender": policy.profile.email.sender}
    senders |= {
        f"the sender of {name}": it.email.sender for name, it in policy.classes.items() if it.email and it.email.sender
    }
    for whose, sender in senders.items():
        if re.search(r"[@.]example\.(com|org|net)$", sender) and policy.routes_using(Channel.EMAIL):
            yield f"{whose} is {sender}, which no provider can verify; deploy one of your own before you send email"
    if "Example Street" in (policy.profile.email.postal_address or "") and policy.routes_using(Channel.EMAIL):
        yield "email.postal_address is still the example's, and is shown at the foot of every email"
    if not values["OtherSources"]:
        yield "the routes' sources don't fit in one event pattern, so on an existing bus Lull takes in every event"


def _require_countries(policy: Policy) -> None:
    if policy.profile.sms.countries is None and (routes := policy.routes_using(Channel.SMS)):
        raise Refused(
            f"The route {quote(routes[0])} sends SMS and this stack may reach anyone, so whoever can enter a phone "
            f"number could run up your bill with texts to costly countries. In {policy.path.name}, list the "
            "countries that you serve:\n\nsms:\n  countries: [GB, DE]\n\nTo text any country, write `countries: all`."
        )

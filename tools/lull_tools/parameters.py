"""The stack parameters that follow from a profile. A deploy and the local runtime must agree on them."""

import json
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from lull.app.admin import canary, probes
from lull.config.vocabulary import Channel, Refused
from lull.config.wording import quote, suggest
from lull.domain.policy import Policy
from lull_tools.local.template import ACCOUNT, REGION, Source

# An event pattern can't hold an empty list, and only AWS itself may publish from a source that starts "aws.".
NO_SOURCE = "aws.lull-has-no-urgent-route"
NO_DETAIL_TYPE = "None"

MAX_PARAMETER = 4096
MAX_PATTERN = 2048
_PATTERN_KEYS = len('{"source": , "detail-type": [{"anything-but": }]}')

OPTIONAL_CHANNELS = {Channel.CHAT: "UsesChat", Channel.WEBHOOK: "UsesWebhook"}
# What these leave behind outlasts them: late receipts, endpoints to erase, a route, messages in a queue.
REMEMBERED = ("UsesSes", "UsesSnsPush", "UsesAwsSms", "UsesReceiptUrls", "UsesApp", *OPTIONAL_CHANNELS.values())

_FROM_THE_DEPLOY = ("Reach", "UrgentSources", "UrgentDetailTypes", "OtherSources", "SendsEmail", "Checked")
_AWS_PROVIDERS = {
    "UsesSes": (Channel.EMAIL, "ses"),
    "UsesSnsSms": (Channel.SMS, "sns"),
    "UsesAwsSms": (Channel.SMS, "aws-sms"),
    "UsesSnsPush": (Channel.PUSH, "sns"),
}


class Place(NamedTuple):
    """Where a stack is. CloudFormation can't make a list of ARNs from a list of names."""

    partition: str = "aws"
    region: str = REGION
    account: str = ACCOUNT


LOCAL = Place()


def for_providers(policy: Policy, earlier: Mapping[str, str] | None = None, place: Place = LOCAL) -> dict[str, str]:
    """All that follows from `providers`, `app`, `outcomes` and attachments. `earlier` is what the stack has now."""
    listed = [(channel, entry) for channel, entries in policy.providers.items() for entry in entries]
    used = {(channel, entry.use) for channel, entry in listed}
    posting = [entry for channel, entry in listed if probes.receipt_path(policy, channel, entry)]
    switches = {
        "ListsProviders": bool(policy.profile.providers),
        "UsesReceiptUrls": bool(posting),
        "UsesApp": policy.profile.app is not None,
        **{name: channel in policy.providers for channel, name in OPTIONAL_CHANNELS.items()},
        **{name: provider in used for name, provider in _AWS_PROVIDERS.items()},
    }
    values = {name: str(is_on).lower() for name, is_on in switches.items()}
    for name in REMEMBERED:
        if not switches[name] and (earlier or {}).get(name, "false") != "false":
            values[name] = "formerly"
    readers = {each.title(): policy.providers.get(each, ()) for each in Channel if each is not Channel.IN_APP}
    derived_from = [entry for _, entry in listed if entry.use in ("webhook", "web-push")]
    for_apps = [entry for entry in derived_from if entry.use == "web-push" and policy.profile.app]
    for name, entries in {**readers, "Receipt": posting, "Api": derived_from, "Me": for_apps}.items():
        arns = {arn for entry in entries if entry.secret for arn in _secret_arns(entry.secret, place)}
        values[f"{name}Secrets"] = ",".join(sorted(arns))
    values["OutcomesBus"] = policy.profile.outcomes.bus if policy.profile.outcomes else ""
    buckets = policy.profile.email.attachment_buckets
    return values | {"Attachments": ",".join(f"arn:{place.partition}:s3:::{bucket}/*" for bucket in sorted(buckets))}


def urgent_lane(policy: Policy) -> dict[str, str]:
    """`UrgentSources` and `UrgentDetailTypes`, which pick the events that get the urgent ingest queue."""
    routes = policy.urgent_routes()
    sources = {route.source for route in routes} or {NO_SOURCE}
    detail_types = {name for route in routes for name in route.detail_type} or {NO_DETAIL_TYPE}
    if (length := _pattern_length(sources, detail_types)) > MAX_PATTERN:
        raise Refused(
            f"The sources and detail types of the routes with an urgent class make an event pattern of {length:,} "
            f"characters, and EventBridge allows {MAX_PATTERN:,}. Use fewer, told apart by `when`."
        )
    return {"UrgentSources": _comma_delimited(sources), "UrgentDetailTypes": _comma_delimited(detail_types)}


def other_sources(policy: Policy) -> dict[str, str]:
    """`OtherSources`, which keeps the rest of an existing bus's traffic out. Empty, it keeps nothing out."""
    sources = {canary.SOURCE, *(route.source for route in policy.routes)}
    sources -= {route.source for route in policy.urgent_routes()}
    if _pattern_length(sources) > MAX_PATTERN or any("," in source for source in sources):
        return {"OtherSources": ""}
    return {"OtherSources": _comma_delimited(sources)}


def settable(source: Source, policy: Policy) -> dict[str, str]:
    """The values that stack.yaml gives, once they are checked."""
    declared = source.document.get("Parameters", {})
    for name, value in source.values.items():
        if name in _FROM_THE_DEPLOY or name in for_providers(policy):
            raise Refused(f"{source.path}: Set: {name} comes from --reach or the profile.")
        if name not in declared:
            raise Refused(f"{source.path}: Set: the stack has no parameter {quote(name)}{suggest(name, declared)}")
        if fault := fault_in(value, declared[name]):
            raise Refused(f"{source.path}: Set: {name} is {quote(value)}, but {fault}.")
    return dict(source.values)


def fault_in(value: str, rules: Mapping[str, object]) -> str | None:
    """CloudFormation would say the same, but only after the build and the upload."""
    if rules["Type"] == "Number":
        if not re.fullmatch(r"[0-9]{1,12}", value):
            return "must be a whole number"
        least, most = rules.get("MinValue", 0), rules.get("MaxValue", math.inf)
        if not float(str(least)) <= int(value) <= float(str(most)):
            return f"must be from {least} to {most}" if "MaxValue" in rules else f"must be at least {least}"
    if isinstance(allowed := rules.get("AllowedValues"), list) and value not in map(str, allowed):
        return f"must be one of {', '.join(map(str, allowed))}"
    if isinstance(longest := rules.get("MaxLength"), int) and len(value.encode()) > longest:
        return f"may be at most {longest} bytes long"
    if len(value.encode()) > MAX_PARAMETER:
        return f"CloudFormation takes at most {MAX_PARAMETER:,} bytes"
    if isinstance(pattern := rules.get("AllowedPattern"), str) and not re.fullmatch(pattern, value):
        return str(rules.get("ConstraintDescription", f"must match {pattern}"))
    return None


def _secret_arns(secret: str, place: Place) -> list[str]:
    """Secrets Manager ends an ARN with a hyphen and six characters of its own, and takes one without them too."""
    if not secret.startswith("arn:"):
        return [f"arn:{place.partition}:secretsmanager:{place.region}:{place.account}:secret:{secret}-??????"]
    return [secret] if re.search(r"-[A-Za-z0-9]{6}$", secret) else [secret, f"{secret}-??????"]


def _pattern_length(*lists: set[str]) -> int:
    return _PATTERN_KEYS + sum(len(json.dumps(sorted(names))) for names in lists)


def _comma_delimited(names: set[str]) -> str:
    for name in sorted(names):
        if "," in name or name != name.strip():
            raise Refused(
                f"{name!r} can't be the source or detail type of a route with an urgent class: "
                "CloudFormation would split it at its commas and trim its spaces."
            )
    return ",".join(sorted(names))

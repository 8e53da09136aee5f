"""One channel and its provider at a time, with real botocore clients whose replies are scripted."""

import re
import shutil
from collections import defaultdict, deque
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace

import boto3.session
import yaml

from lull import Policy
from lull.app.deliver.calls import Calls
from lull.app.deliver.carrier import Carrier
from lull.channels.base import Envelope
from lull.config.recipient import Recipient
from lull.config.vocabulary import Channel
from lull.domain.record import Record
from lull.domain.values import digest
from lull.platform import aws, aws_wire, clock, sdk
from lull.platform.telemetry import Metrics
from lull.render.rendered import Rendered
from tests.conftest import PROFILES

CORE = PROFILES / "core"
NOW = datetime(2027, 1, 12, 12, tzinfo=UTC)
SNS = "arn:aws:sns:us-east-1:123456789012"
ENV = {
    "LULL_CONFIGURATION_SET": "lull-set",
    "LULL_LINK_KEY": "link-key",
    "LULL_API_URL": "https://api.example.com",
    "LULL_FCM_APPLICATION": f"{SNS}:app/GCM/travel",
    "LULL_APNS_APPLICATION": f"{SNS}:app/APNS/travel",
    "LULL_INBOX_TABLE": "inbox",
}


def profile_with(folder, **sections):
    """A copy of the core profile with more settings."""
    shutil.copytree(CORE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("scenarios"))
    path = folder / "example.yaml"
    if sections:
        path.write_text(path.read_text() + yaml.safe_dump(sections))
    return path


def envelope(channel, *targets, subject="Hello", text="Your driver is near", link=None, name=None, **fields):
    outer = {"urgent": False, "marketing": False, "now": NOW, "useful_until": None}
    outer |= {key: fields.pop(key) for key in outer.keys() & fields.keys()}
    pinned = {"recipient": "ana", "stem": digest("event"), "key": "K1", "class_": "order", "accepted_at": NOW} | fields
    record = Record(channel=channel, route="r", template="note", template_version=1, occurred_at=NOW, **pinned)
    message = record.message
    rendered = Rendered(locale="en", rtl=False, subject=subject, text=text, link=link)
    return Envelope(message, Recipient(id=message.recipient, name=name), targets, rendered, **outer)


def hold_to_model(value, shape):
    """botocore checks types and minimums. The service model's maximums, patterns and enums are checked here."""
    if shape.type_name == "structure":
        for name, member in value.items():
            hold_to_model(member, shape.members[name])
    elif shape.type_name == "map":
        for member in value.values():
            hold_to_model(member, shape.value)
    elif shape.type_name == "list":
        for member in value:
            hold_to_model(member, shape.member)
    if shape.type_name in ("list", "string"):
        assert len(value) <= shape.metadata.get("max", len(value))
    if shape.type_name == "string":
        assert re.fullmatch(shape.metadata.get("pattern", "(?s).*"), value)
        assert value in shape.metadata.get("enum", [value])


@cache
def _session():
    return boto3.session.Session("dummy", "dummy", region_name="us-east-1")


@cache
def _client(service):
    client = _session().client(service, endpoint_url="http://127.0.0.1")
    client.meta.events.register("before-parameter-build", lambda **call: client.bench._record(**call))
    client.meta.events.register("before-call", lambda **call: client.bench._answer(**call))
    return client


@cache
def _core():
    return Policy.load(CORE / "example.yaml")


class Bench:
    def __init__(self, monkeypatch, folder):
        self.now = NOW
        self.keys = {"AWSCURRENT": "first key"}
        self.requests = defaultdict(list)
        self._faults = defaultdict(deque)
        self._folder = folder
        monkeypatch.setattr(aws_wire, "endpoint", lambda _: None)
        monkeypatch.setattr(sdk, "client", lambda service, _tries: self._client(service))
        aws.reset()
        monkeypatch.setattr(clock, "now", lambda: self.now)

    def carrier(self, channel, env=ENV, **sections):
        policy = Policy.load(profile_with(self._folder, **sections)) if sections else _core()
        return Carrier(Channel(channel), policy, env)

    def fail(self, operation, fault, text="", status=400):
        """The next call ends in an exception, or in an error reply with that code."""
        self._faults[operation].append((fault, text, status))

    def _client(self, service):
        _client(service).bench = self
        return _client(service)

    def _record(self, params, model, **_):
        hold_to_model(params, model.input_shape)
        self.requests[model.name].append(params)

    def _answer(self, model, **_):
        params = self.requests[model.name][-1]
        if model.name == "GetSecretValue" and params["VersionStage"] not in self.keys:
            self.fail(model.name, "ResourceNotFoundException")
        if self._faults[model.name]:
            fault, text, status = self._faults[model.name].popleft()
            if isinstance(fault, Exception):
                raise fault
            reply = {"Error": {"Code": fault, "Message": text}, "ResponseMetadata": {"HTTPStatusCode": status}}
            return SimpleNamespace(status_code=status), reply
        reply = {"MessageId": "id-1"}
        if model.name == "GetSecretValue":
            reply = {"SecretString": self.keys[params["VersionStage"]]}
        if model.name == "CreatePlatformEndpoint":
            reply = {"EndpointArn": params["PlatformApplicationArn"].replace(":app/", ":endpoint/") + "/new"}
        return SimpleNamespace(status_code=200), reply


def send(carrier, letter):
    """Each address's outcome, with the endpoint that was registered on the way."""
    run = SimpleNamespace(metrics=Metrics("test"), policy=_core())
    made = [Calls(run, carrier, parcel, lambda: True, urgent=False) for parcel in carrier.pack(letter)]
    outcomes = [replace(calls.make(), endpoint=calls.endpoint, provider=None) for calls in made]
    return outcomes[0] if len(outcomes) == 1 else outcomes

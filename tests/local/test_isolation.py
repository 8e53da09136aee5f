import os
import random
import socket
import sys
import time
from datetime import UTC, datetime

import boto3
import botocore.endpoint
import pytest
from botocore.exceptions import ClientError

from lull.platform import aws_call, aws_wire, clock, sdk
from lull_tools.local.world import World


def process_state():
    patched = (
        botocore.endpoint.Endpoint._send,
        botocore.endpoint.time,
        sdk.session,
        aws_call.attempt,
        clock.now,
        clock.sleep,
    )
    return dict(os.environ), random.getstate(), sys.stdout, patched


def test_the_process_is_left_as_it_was():
    before = process_state()
    with World(start="1999-01-01T00:00Z") as world:
        world.emit("shop", "Anything", {})
        world.advance("2m")
        assert datetime.now(UTC) == clock.now() == world.now
    assert process_state() == before
    assert time.time() > world.now.timestamp() + 86400


def test_a_world_that_fails_to_start_leaves_nothing_behind(tmp_path):
    before = process_state()
    with pytest.raises(ValueError, match=r"missing\.yaml"):
        World(tmp_path / "missing.yaml")
    assert process_state() == before


def test_a_second_world_is_refused_and_the_first_lives_on(world):
    with pytest.raises(RuntimeError, match="Another World"):
        World()
    world.submit("shipped", to=world.recipient())
    assert world.keys_sent_to("ana") == ["K1"]


def test_each_world_starts_empty(make_world):
    first = make_world()
    first.submit("shipped", to=first.recipient())
    assert make_world().records() == []


def test_the_users_settings_have_no_effect_and_no_socket_opens(monkeypatch, tmp_path, make_world):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws" / "config").write_text("[[ not a config file")
    settings = {"HOME": str(tmp_path), "AWS_PROFILE": "production", "AWS_REGION": "eu-west-1", "LULL_REACH": "nobody"}
    for name, value in (settings | dict.fromkeys(("AWS_ENDPOINT_URL", "HTTPS_PROXY"), "http://127.0.0.1:0")).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    world = make_world()

    world.submit("receipt", to=world.recipient())
    assert len(world.sent_to("ana")) == 4
    assert "Table" in boto3.client("dynamodb").list_tables()["TableNames"]
    with pytest.raises(ClientError, match="has no Kinesis"):
        boto3.client("kinesis").list_streams()


def test_logs_and_metrics_are_kept_off_standard_output(world, capfd):
    world.submit("shipped", to=world.recipient())
    world.outage("dynamodb", "1m")
    world.submit("shipped", ref="K2")

    assert capfd.readouterr().out == ""
    [sent] = world.metrics("Sent")
    assert (sent.function, sent.dimensions["class"], sent.values) == ("push", "order", (1,))
    assert {line["function"] for line in world.logs() if line["level"] == "ERROR"} == {"ingest"}


def test_the_machines_proxy_and_authorities_do_not_change_how_calls_are_made(monkeypatch, make_world):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "ours.pem")
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    make_world()
    assert aws_wire.endpoint("dynamodb")

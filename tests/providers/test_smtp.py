"""The `smtp` provider: its settings, how it reads replies, and the real sender against aiosmtpd."""

import email
import email.policy

import pytest

from lull import Policy
from lull.app.providers import Providers
from lull.channels.content import Email, Mailbox
from lull.config.providers import ProviderEntry
from lull.config.vocabulary import Channel, Refused
from lull.domain.outcome import AccountFault, Result
from lull.platform import limits, transport
from lull.platform.requests import Answer
from lull.providers.smtp import Smtp
from tests.channels.bench import CORE, envelope, profile_with
from tests.platform.mail_server import DIES, STALLS, start_mail  # noqa: F401

RELAY = {"use": "smtp", "host": "localhost", "secret": "lull/smtp"}
LOGIN = {"username": "lull", "password": "s3cret"}
LETTER = Email(
    envelope("email").message.ref,
    Mailbox("Ana", "ana@example.com"),
    Mailbox(None, "shop@example.com"),
    *(None, "Hello", "Hi", "<p>Hi</p>", {}),
)


def smtp(**settings):
    return Smtp(Policy.load(CORE / "example.yaml"), {}, ProviderEntry(use="smtp", **{"host": "localhost"} | settings))


@pytest.fixture
def mail(start_mail):  # noqa: F811
    return start_mail()


@pytest.fixture
def world_with(make_world, tmp_path):
    def make(*entries):
        world = make_world(profile_with(tmp_path, providers={"email": [RELAY, *entries]}), loopback=True)
        world.secrets.set("lull/smtp", LOGIN)
        world.recipient(name="Zoë")
        return world

    return make


@pytest.mark.parametrize(
    ("settings", "port", "tls"),
    [
        ({}, 587, "starttls"),
        ({"port": 465}, 465, "implicit"),
        ({"port": 2525}, 2525, "starttls"),
        ({"tls": "implicit"}, 465, "implicit"),
        ({"port": 465, "tls": "starttls"}, 465, "starttls"),
    ],
)
def test_the_port_and_the_mode_follow_each_other(settings, port, tls):
    request = smtp(**settings).send(LETTER).request
    assert (request.port, request.tls, request.login) == (port, tls, None)


@pytest.mark.parametrize(
    "bad", [{"host": "smtp://a.example"}, {"host": "a.example:587"}, {"port": 0}, {"port": True}, {"tls": False}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(Refused, match=next(iter(bad))):
        smtp(**bad)


@pytest.mark.parametrize(
    ("stage", "reply", "meaning"),
    [
        ("greeting", "421 Busy", Result.UNAVAILABLE),
        ("login", "454 4.7.0 Temporary authentication failure", Result.UNAVAILABLE),
        ("recipient", "450 4.1.1 User unknown", Result.UNAVAILABLE),
        ("message", "451 4.3.0 Later", Result.UNAVAILABLE),
        ("greeting", "554 No service for you", AccountFault.ACCESS),
        ("login", "535 5.7.8 No", AccountFault.ACCESS),
        ("sender", "530 5.7.0 Log in first", AccountFault.ACCESS),
        ("recipient", "554 5.7.1 <unknown[192.0.2.1]>: Client host rejected: Access denied", AccountFault.ACCESS),
        ("sender", "550 5.1.1 User unknown", AccountFault.SETUP),
        ("recipient", "550 5.1.1 <shop@example.com>: Sender address rejected: User unknown", AccountFault.SETUP),
        ("recipient", "550 Unrouteable address\nSender verify failed", AccountFault.SETUP),
        ("recipient", "553 5.1.8 No such domain", AccountFault.SETUP),
        ("recipient", "554 5.7.1 <ana@example.com>: Relay access denied", AccountFault.SETUP),
        ("recipient", "550 5.1.2 Relaying denied", AccountFault.SETUP),
        ("message", "554 Message rejected: Email address is not verified.", AccountFault.SETUP),
        ("message", "550 5.4.5 Daily user sending limit exceeded.", AccountFault.DAILY_QUOTA),
        ("recipient", "550 5.1.1 No", Result.BAD_ADDRESS),
        ("recipient", "550 5.1.1 <sender@relay.example>: User unknown in relay recipient table", Result.BAD_ADDRESS),
        ("recipient", "556 5.1.10 Null MX", Result.BAD_ADDRESS),
        ("recipient", "550 5.2.1 The account is disabled", Result.BAD_ADDRESS),
        ("recipient", "550 No such user here", Result.BAD_ADDRESS),
        ("recipient", "550 Mailbox unavailable", Result.BAD_ADDRESS),
        ("recipient", "550 5.7.1 Mailbox unavailable", Result.PERMANENT),
        ("recipient", "550 Invalid recipient: blocked by policy", Result.PERMANENT),
        ("recipient", "550 5.2.1 Receiving mail too fast", Result.PERMANENT),
        ("recipient", "552 5.2.2 Over quota", Result.PERMANENT),
        ("recipient", "550 No", Result.PERMANENT),
        ("sender", "552 5.3.4 Too big", Result.PERMANENT),
        ("sender", "552 Message size exceeds fixed limit", Result.PERMANENT),
        ("message", "550 5.1.1 User unknown", Result.PERMANENT),
    ],
)
def test_what_a_reply_means(stage, reply, meaning):
    outcome = smtp().send(LETTER).after(Answer.of_smtp(int(reply[:3]), reply[4:], stage))
    assert (outcome.fault if outcome.result is Result.ACCOUNT_FAULT else outcome.result) is meaning
    assert outcome.cause.startswith(f"SMTP {reply[:3]}")
    assert "@" not in outcome.cause


@pytest.mark.parametrize("reply", ["550 5.1.1 No such user", "450 4.2.0 Later"])
def test_a_refused_copy_is_not_the_recipients(start_mail, reply):  # noqa: F811
    mail = start_mail(auth_required=False)
    mail.at["gone@example.com"] = reply
    step = smtp().send(LETTER._replace(cc=("gone@example.com", "bo@example.com")))
    outcome = step.after(transport.send(step.request))
    assert (outcome.result, outcome.cause) == (Result.ACCEPTED, "the server refused 1 of the copies")
    assert [each.rcpt_tos for each in mail.taken] == [["ana@example.com", "bo@example.com"]]


def test_no_copy_goes_without_the_recipient(start_mail):  # noqa: F811
    mail = start_mail(auth_required=False)
    mail.at["ana@example.com"] = "550 5.1.1 No such user"
    step = smtp().send(LETTER._replace(cc=("bo@example.com",)))
    assert (step.after(transport.send(step.request)).result, mail.taken) == (Result.BAD_ADDRESS, [])


def test_an_email_over_the_servers_limit_is_refused_with_the_sizes(start_mail):  # noqa: F811
    start_mail(auth_required=False, data_size_limit=1000)
    step = smtp().send(LETTER._replace(text="word " * 400))
    outcome = step.after(transport.send(step.request))
    sizes = f"the email is {len(step.request.message):,} bytes; the server takes 1,000"
    assert (outcome.result, outcome.cause) == (Result.PERMANENT, sizes)


@pytest.mark.parametrize(("password", "result"), [("s3cret", Result.ACCEPTED), ("other", Result.ACCOUNT_FAULT)])
def test_the_check_logs_in_and_sends_nothing(mail, world_with, password, result):
    world, mail.login = world_with(), ("lull", password)
    [provider] = Providers(world.policy, {}).of(Channel.EMAIL)
    step = provider.check()
    assert (step.after(transport.send(step.request)).result, len(mail.logins), mail.taken) == (result, 1, [])


# ---- Through the sender


def test_an_email_arrives(mail, world_with):
    world = world_with()
    world.submit("reset")
    [taken] = mail.taken
    message = email.message_from_bytes(taken.content, policy=email.policy.default)
    assert (taken.rcpt_tos, message["To"]) == (["ana@example.com"], "Zoë <ana@example.com>")
    assert message["Subject"] == world.sends[0].subject
    assert (world.record("K1").state, world.record("K1").provider) == ("sent", "smtp")


@pytest.mark.parametrize("step", ["MAIL", "RCPT", "DATA"])
def test_a_server_that_dies_before_the_data_is_tried_again(mail, world_with, step):
    world, mail.at = world_with(), {step: DIES}
    world.submit("reset")
    assert (world.record("K1").state, mail.taken) == ("queued", [])
    mail.at = {}
    world.advance("10m")
    assert (world.record("K1").state, world.record("K1").attempts, len(mail.taken)) == ("sent", 2, 1)


@pytest.mark.parametrize("at", [{"DATA": DIES}, {"RCPT": "451 4.3.0 Later"}, {"the dot": "451 4.3.0 Later"}])
def test_the_next_provider_takes_what_the_server_did_not(mail, world_with, at):
    world, mail.at = world_with({"use": "ses"}), at
    world.submit("reset")
    assert (world.record("K1").provider, world.record("K1").attempts, mail.taken) == ("ses", 1, [])


@pytest.mark.parametrize("at", [{"mid-data": DIES}, {"the dot": DIES}, {"the dot": STALLS}])
def test_a_server_that_dies_during_or_after_the_data_causes_no_second_copy(mail, world_with, monkeypatch, at):
    monkeypatch.setattr(limits, "LONGEST_CALL_SECONDS", 2)
    world, mail.at = world_with({"use": "ses"}), at
    world.submit("offer")
    mail.at = {}
    world.advance("1h")
    record, by_ses = world.record("K1"), [send for send in world.sends if send.provider == "ses"]
    # A short message has usually left, dot and all, before a death in the middle of it can be noticed.
    fates = [("outcome_unknown", 1, 0)] if "the dot" in at else [("outcome_unknown", 0, 0), (None, 0, 1)]
    assert (record.reason, len(mail.taken), len(by_ses)) in fates


def test_after_ten_idle_minutes_and_a_421_it_sends_at_once(mail, world_with):
    world = world_with()
    world.submit("reset")
    world.advance("10m")
    mail.close_all(b"421 4.4.2 Idle for too long\r\n")
    for key in ("K2", "K3"):
        world.submit("reset", ref=key)
    assert [(record.state, record.attempts) for record in world.records()] == [("sent", 1)] * 3
    assert (len(mail.taken), len(mail.sessions)) == (3, 2)


def test_a_wrong_password_loses_nothing_and_a_rotation_mends_it(mail, world_with):
    world, mail.login = world_with(), ("lull", "rotated")
    world.submit("reset")
    record = world.record("K1")
    assert (record.state, record.attempts, record.cause) == ("queued", 0, "SMTP 535 5.7.8 for the login")
    world.secrets.set("lull/smtp", LOGIN | {"password": "rotated"})
    world.advance("10m")
    assert (world.record("K1").state, len(mail.taken)) == ("sent", 1)


@pytest.mark.parametrize(("reply", "then"), [("550 5.1.1 No such user", "no_address"), ("550 5.7.1 Not today", None)])
def test_only_a_dead_address_is_retired(mail, world_with, reply, then):
    world, mail.at = world_with(), {"RCPT": reply}
    world.submit("reset")
    mail.at = {}
    world.submit("reset", ref="K2")
    assert (world.record("K1").reason, world.record("K2").reason) == ("rejected", then)

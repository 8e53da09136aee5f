"""The calls that go without botocore, judged by botocore: both meet the same server, over TLS."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from urllib.parse import parse_qs

import pytest
import time_machine
from botocore import exceptions
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.session import Session
from hypothesis import given, settings
from hypothesis import strategies as st

from lull.platform import aws, aws_signature, aws_wire, clock, sdk
from tests.platform import servers

TEXT = 'a+b&c=d "é" 😀\n'
ITEM = {"pk": {"S": TEXT}, "n": {"N": "1"}}
ATTRIBUTES = {"one": {"DataType": "String", "StringValue": TEXT}, "two": {"DataType": "Binary", "BinaryValue": b"\xff"}}
PUBLISHED = '<PublishResponse xmlns="http://sns.amazonaws.com/doc/2010-03-31/"><PublishResult><MessageId>a&amp;b'
# The parameters, and the server's answer.
CALLS = {
    ("dynamodb", "batch_get_item"): ({"RequestItems": {"t": {"Keys": [ITEM]}}}, {"Responses": {"t": [ITEM]}}),
    ("dynamodb", "batch_write_item"): ({"RequestItems": {"t": [{"PutRequest": {"Item": ITEM}}]}}, {}),
    ("dynamodb", "put_item"): ({"TableName": "t", "Item": ITEM}, {}),
    ("dynamodb", "query"): ({"TableName": "t", "Limit": 5, "ConsistentRead": True}, {"Items": [ITEM] * 20_000}),
    ("dynamodb", "scan"): ({"TableName": "t"}, {"Items": [], "LastEvaluatedKey": ITEM}),
    ("dynamodb", "update_item"): ({"TableName": "t", "Key": ITEM}, {"Attributes": ITEM}),
    ("events", "put_events"): (
        {"Entries": [{"Detail": TEXT, "Time": datetime(2027, 1, 12, 7, tzinfo=UTC)}]},
        {"Entries": [{"ErrorCode": "InternalFailure"}], "FailedEntryCount": 1},
    ),
    ("pinpoint-sms-voice-v2", "send_text_message"): ({"MessageBody": TEXT, "TimeToLive": 5}, {"MessageId": "1"}),
    ("secretsmanager", "get_secret_value"): ({"SecretId": "s"}, {"SecretString": TEXT}),
    ("sesv2", "send_email"): ({"Content": {"Raw": {"Data": TEXT.encode()}}}, {"MessageId": "1"}),
    ("sns", "publish"): (
        {"PhoneNumber": "+12025550100", "Message": TEXT, "MessageAttributes": ATTRIBUTES},
        f"{PUBLISHED}</MessageId></PublishResult></PublishResponse>",
    ),
    ("sqs", "change_message_visibility_batch"): ({"QueueUrl": "q", "Entries": [{"Id": "0"}]}, {"Failed": []}),
    ("sqs", "send_message"): ({"MessageBody": TEXT, "MessageAttributes": ATTRIBUTES}, {"MessageId": "1"}),
    ("sqs", "send_message_batch"): ({"Entries": [{"Id": "0", "DelaySeconds": 9}]}, {"Failed": [{"Id": "0"}]}),
}
XML_ERROR = "<ErrorResponse><Error><Code>InvalidParameter</Code><Message>a &lt; b</Message></Error></ErrorResponse>"
FAILED_CONDITION = {"__type": "com.amazonaws.dynamodb.v20120810#ConditionalCheckFailedException", "Item": ITEM}
REFUSALS = [
    ("dynamodb", "put_item", 400, FAILED_CONDITION | {"message": "no"}, {}),
    ("dynamodb", "query", 400, {"__type": "com.amazon.coral.validate#ValidationException", "Message": "no"}, {}),
    ("pinpoint-sms-voice-v2", "send_text_message", 400, {"__type": "ConflictException", "Reason": "WHY"}, {}),
    ("sesv2", "send_email", 400, {"message": "no"}, {"x-amzn-ErrorType": "MessageRejected:http://internal/"}),
    ("sesv2", "send_email", 503, "", {}),
    ("sns", "publish", 400, XML_ERROR, {}),
    ("sqs", "send_message", 500, {"__type": "InternalError", "message": "no"}, {}),
]


@pytest.fixture
def server(https, monkeypatch, tmp_path):
    servers.authority().cert_pem.write_to_path(bundle := tmp_path / "trusted.pem")
    url = f"https://{servers.LOOPBACK}:{https.port}"
    servers.be_lambda(monkeypatch, ENDPOINT_URL=url, CA_BUNDLE=str(bundle), SESSION_TOKEN="token")
    monkeypatch.setattr(clock, "sleep", lambda _: None)
    yield https
    servers.forget_clients()


def both(service, method):
    return getattr(aws.provider(service), method), getattr(sdk.client(service, 1), method)


def signature_due(seen):
    """As AWS would work it out, from what arrived."""
    credential, names, _ = (part.partition("=")[2] for part in seen.headers["Authorization"].split(", "))
    request = AWSRequest("POST", seen.url, {name: seen.headers[name] for name in names.split(";")}, seen.body)
    request.context["timestamp"] = seen.headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials("dummy", "dummy"), credential.split("/")[3], "us-east-1")
    signature = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    assert {"host", "x-amz-date", "x-amz-security-token"} <= set(names.split(";"))
    return f"AWS4-HMAC-SHA256 Credential={signer.scope(request)}, SignedHeaders={names}, Signature={signature}"


def test_every_call_is_judged():
    assert set(CALLS) == {(service.name, method) for service in aws_wire.SERVICES for method in service.operations}


@pytest.mark.parametrize(("service", "method"), CALLS)
def test_a_call_and_its_reply_are_botocores(server, monkeypatch, service, method):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "email")
    monkeypatch.setenv("_X_AMZN_TRACE_ID", "Root=1-a;Lineage=b:2 é")
    params, reply = CALLS[service, method]
    server.respond = lambda _: (200, reply, {})
    ours, theirs = (call(**params) for call in both(service, method))
    assert ours | {"ResponseMetadata": theirs["ResponseMetadata"]} == theirs

    def meaning(seen):
        named = [seen.headers[name] for name in ("Content-Type", "X-Amz-Target", "X-Amzn-Trace-Id")]
        scope = seen.headers["Authorization"].split(",")[0].split("/")[2:]
        body = parse_qs(seen.body.decode()) if service == "sns" else json.loads(seen.body)
        return seen.method, seen.url, named, seen.headers["X-Amz-Security-Token"], scope, body

    first, second = server.requests
    assert meaning(first) == meaning(second)
    assert first.headers["Authorization"] == signature_due(first)
    assert (first.headers["User-Agent"], second.headers["User-Agent"][:8]) == ("Lull", "Botocore")


@pytest.mark.parametrize(("service", "method", "status", "body", "headers"), REFUSALS)
def test_a_refusal_is_raised_as_botocore_raises_it(server, service, method, status, body, headers):
    server.respond, raised = lambda _: (status, body, headers), []
    for call in both(service, method):
        with pytest.raises(exceptions.ClientError) as caught:
            call(**CALLS[service, method][0])
        reply = caught.value.response
        error, status = reply["Error"], reply["ResponseMetadata"]["HTTPStatusCode"]
        raised.append((error["Code"], body and error["Message"], status, reply.get("Item")))
        assert reply.get("Reason") == ("WHY" if "Reason" in body else None)
    assert raised[0] == raised[1]
    assert len(server.requests) == 2


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.binary(), st.from_regex(r"[\w+/=]{1,60}", fullmatch=True), st.booleans(), st.sampled_from(aws_wire.SERVICES))
def test_the_signature_is_botocores(body, secret, has_token, service):
    token, host = "to+ken/==" if has_token else "", "127.0.0.1:8443"
    headers = {"content-type": service.kind, "x-amz-target": "A.B"}
    theirs = AWSRequest("POST", f"https://{host}{service.path}", headers, body)
    with pytest.MonkeyPatch.context() as patch, time_machine.travel(1_800_000_000, tick=False):
        servers.be_lambda(patch, SECRET_ACCESS_KEY=secret, SESSION_TOKEN=token)
        ours = aws_signature.signed(headers | {"host": host}, service.path, body, "eu-west-1", service.signed_as)
        SigV4Auth(Credentials("dummy", secret, token), service.signed_as, "eu-west-1").add_auth(theirs)
    assert ours == {name.lower(): value for name, value in theirs.headers.items()} | {"host": host}


@pytest.mark.parametrize("service", aws_wire.SERVICES, ids=lambda service: service.name)
def test_the_host_is_botocores_in_every_region(monkeypatch, service):
    class Asked(Exception):
        pass

    def stop(request, **_):
        raise Asked(request.url)

    session, method = Session(), next(iter(service.operations))
    session.register("before-send", stop)
    known = session.get_available_partitions()
    for region in (region for each in known for region in session.get_available_regions("dynamodb", each)):
        servers.be_lambda(monkeypatch, DEFAULT_REGION=region)
        if to := aws_wire.endpoint(service.name):
            client = session.create_client(service.name, region, config=sdk.Config(parameter_validation=False))
            with pytest.raises(Asked) as asked:
                getattr(client, method)(**CALLS[service.name, method][0])
            assert f"https://{to.host}{service.path}" == str(asked.value)
        assert bool(to) == (session.get_partition_for_region(region) == "aws")


@pytest.mark.parametrize(
    "setting",
    ["HTTPS_PROXY", "https_proxy", "AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT", "AWS_ENDPOINT_URL_SQS"],
)
def test_what_only_botocore_understands_is_left_to_it(monkeypatch, setting):
    servers.be_lambda(monkeypatch)
    assert aws_wire.endpoint("sqs")
    monkeypatch.setenv(setting, "true")
    assert aws_wire.endpoint("sqs") is None


def test_credentials_from_elsewhere_are_left_to_botocore(monkeypatch):
    servers.be_lambda(monkeypatch)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert aws_wire.endpoint("sqs") is None


@pytest.mark.parametrize(
    ("status", "code", "tries"),
    [(500, "InternalServerError", 3), (400, "ThrottlingException", 3), (400, "ValidationException", 1)],
)
def test_a_call_that_is_safe_to_repeat_has_three_tries(server, status, code, tries):
    server.respond = lambda _: (status, {"__type": code}, {})
    with pytest.raises(exceptions.ClientError, match=code):
        aws.client("dynamodb").scan(TableName="t")
    assert len(server.requests) == tries


def test_it_is_repeated_after_a_lost_or_broken_answer(server):
    server.hang_up()
    server.answer(200, '{"Items": [')
    server.answer(200, {"Items": []})
    assert aws.client("dynamodb").scan(TableName="t") == {"Items": []}


@pytest.mark.parametrize("function", ["ingest", "email", "sms", "push", "in_app", "feedback", "stream", "release"])
def test_a_function_starts_without_the_sdk(make_world, function):
    code = f"import sys, lull.entry.handlers as it; it.handler_for({function!r}); print(*sys.modules)"
    env = make_world().functions.environment(function)
    loaded = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True).stdout
    assert {"lull.platform.aws", "botocore.session", "urllib3"} & set(loaded.split()) == {"lull.platform.aws"}

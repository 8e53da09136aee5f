"""stack.yaml: what it makes of Lull's template is what runs here, and what is deployed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lull.config.vocabulary import Refused
from lull.domain.policy import Policy
from lull_tools import overlay, project
from lull_tools.deploy import layer, sam
from lull_tools.local.template import read
from tests.deploy import roles

SIMULATE = ("simulate", "scenarios/night.yaml")
DEPLOY = ("deploy", "--reach", "ana")
LULLS = read(project.TEMPLATE)

GROWN = """
Set: {DueShards: 3, ExistingBus: company}
Libraries: [requests==2.32.3]
Parameters:
  Team: {Type: String, Default: shop}
Conditions:
  IsShop: !Equals [!Ref Team, shop]
Globals:
  Function:
    Environment: {Variables: {TEAM: !Ref Team}}
Statements:
  EmailRole:
    - {Effect: Allow, Action: ["s3:GetObject"], Resource: "arn:aws:s3:::letterheads/*"}
Resources:
  EmailFunction:
    Properties: {Timeout: 25}
  Table:
    Properties:
      DeletionProtectionEnabled: true
      PointInTimeRecoverySpecification: !Remove
      Tags: !Append [{Key: team, Value: !Ref Team}]
  Orders: {Type: AWS::SQS::Queue, Condition: IsShop}
  OrdersRule:
    Type: AWS::Events::Rule
    Condition: IsShop
    Properties:
      EventBusName: !Ref ExistingBus
      EventPattern: {source: [shop]}
      Targets: [{Id: orders, Arn: !GetAtt Orders.Arn}]
  Archiver:
    Type: AWS::Serverless::Function
    Condition: IsShop
    Properties:
      CodeUri: mine/email
      Events:
        Orders: {Type: SQS, Properties: {Queue: !GetAtt Orders.Arn}}
        Elsewhere: {Type: SQS, Properties: {Queue: !ImportValue their-queue}}
        Weekly: {Type: ScheduleV2, Properties: {ScheduleExpression: "cron(0 9 ? * MON *)"}}
  InNode:
    Type: AWS::Serverless::Function
    Properties: {Runtime: nodejs22.x, CodeUri: "s3://bucket/code.zip"}
Outputs:
  ArchiverRole: {Condition: IsShop, Value: !GetAtt ArchiverRole.Arn}
"""
HANDLER = """
import os

TEAM = os.environ["TEAM"]
KEPT = "kinesis"

def handler(event, context):
    with open(os.path.join(os.path.dirname(__file__), "ran"), "a") as file:
        file.write(f"{TEAM} {len(event['Records'])}")
"""


@pytest.fixture
def adopted(lull, tmp_path, monkeypatch):
    lull("init", tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def grown(adopted):
    Path("stack.yaml").write_text(GROWN)
    Path("mine/email").mkdir(parents=True)
    Path("mine/email/handler.py").write_text(HANDLER)
    return adopted


def stack_with(text, name="stack.yaml", profile="example.yaml"):
    Path(name).write_bytes(text.encode())
    return overlay.stack_of(Policy.load(profile))


def test_a_simulation_runs_it(grown, lull, make_world, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert lull("simulate", grown / SIMULATE[1], "--config", grown / "example.yaml").exit_code == 0
    assert (grown / "mine/email/ran").read_text() == "shop 1"

    stack = make_world(grown / "example.yaml").stack
    email = stack.functions["email"]
    assert (email.properties["Timeout"], email.environment["LULL_SHARDS"]) == (25, "3")
    urgent = stack.functions["urgent_email"]
    assert (urgent.folder, urgent.properties["Timeout"], urgent.properties["MemorySize"]) == (email.folder, 25, 1769)
    assert stack.outputs["BusName"] == "company"
    for action, resource in (("s3:GetObject", "arn:aws:s3:::letterheads/a"), ("ses:SendEmail", "identity/a")):
        resource = resource if ":" in resource else f"arn:aws:ses:us-east-1:123456789012:{resource}"
        assert roles.role_allows(stack.template, "EmailRole", action, resource)


def test_a_deploy_ships_it(grown, account, lull):
    lull(*DEPLOY, "--set", "DueShards=4", "--set", "Team=other")

    built = json.loads(sam.BUILT_TEMPLATE.read_text())
    assert list(built["Resources"]) == [*LULLS["Resources"], "Orders", "OrdersRule", "Archiver", "InNode"]
    assert built["Resources"]["Archiver"]["Properties"]["CodeUri"] == str(grown / "mine/email")
    table, lulls = (each["Resources"]["Table"]["Properties"] for each in (built, LULLS))
    assert table.keys() ^ lulls.keys() == {"DeletionProtectionEnabled", "PointInTimeRecoverySpecification", "Tags"}
    assert [account.parameters[name] for name in ("DueShards", "ExistingBus", "Team")] == ["4", "company", "other"]
    lint = [sys.executable, "-c", "from cfnlint.runner import main; main()", sam.BUILT_TEMPLATE, "-i", "W"]
    done = subprocess.run(lint, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_layer_is_built_for_the_projects_code_and_libraries(grown):
    source = overlay.stack_of(Policy.load("example.yaml"))
    assert '"kinesis"' in layer.functions_code(source)
    assert source.libraries == ("requests==2.32.3",)


def test_each_edit_is_seen_and_lulls_own_template_stays_as_it_is(adopted):
    for seconds in (31, 32):
        merged = stack_with(f"Globals: {{Function: {{Timeout: {seconds}}}}}").document
        assert merged["Globals"]["Function"]["Timeout"] == seconds
    assert read(project.TEMPLATE)["Globals"]["Function"]["Timeout"] == 30


@pytest.mark.parametrize("text", ["", "# nothing yet\nResources:\n", "\ufeffOutputs:\r\nSet:\r\n"])
def test_an_empty_one_changes_nothing(adopted, text):
    assert stack_with(text).document == LULLS


def test_a_stage_adds_to_the_one_beside_the_profile_that_it_extends(adopted):
    Path("stack.yaml").write_text("Set: {DueShards: 3, AlarmEmail: a@example.com}")
    Path("prod").mkdir()
    Path("prod/example.yaml").write_text("extends: ../example.yaml")

    values = stack_with("Set: {DueShards: 8}", "prod/stack.yaml", "prod/example.yaml").values
    assert values == {"DueShards": "8", "AlarmEmail": "a@example.com"}


def test_a_profile_that_shares_the_policies_shares_the_stack(adopted):
    Path("stages").mkdir()
    Path("stages/prod.yaml").write_text(
        "{default_timezone: UTC, policies: ../policies, delivery_window: ../delivery-window.yaml}"
    )
    assert stack_with("Set: {DueShards: 3}", profile="stages/prod.yaml").values == {"DueShards": "3"}


def test_a_deploy_of_another_profile_does_not_silently_go_without_it(adopted, account, lull, tmp_path):
    Path("stack.yaml").write_text("Resources: {Mine: {Type: AWS::SQS::Queue}}")
    lull("init", tmp_path / "other")
    with pytest.raises(Refused, match=r"would be deployed without .*stack\.yaml"):
        lull(*DEPLOY, "--config", tmp_path / "other/example.yaml")


def test_a_clone_builds_its_own_template(monkeypatch):
    monkeypatch.chdir(project.ROOT)
    assert sam.template_file(overlay.stack_of(Policy.load("example.yaml"))) == Path("template.yaml")


def changing(name, properties):
    return f"Resources: {{{name}: {{Properties: {{{properties}}}}}}}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Resources: [", r"line \d+: not valid YAML"),
        ("Set:\n\tAlarmEmail: ops@example.com", "line 2: .*indent with spaces, not tabs"),
        ("- a", "must hold sections"),
        ("Resources: {}\nResources: {}", "line 2: .*'Resources' is repeated"),
        ("Resuorces: {}", "did you mean 'Resources'"),
        ("Resources: [a]", "Resources: must be a mapping"),
        ("Resources: {Mine: 3}", "Mine: must be a mapping"),
        ("Resources: {Mine: {Type: 3}}", "can't be used"),
        ("Resources: {my-queue: {Type: AWS::SQS::Queue}}", "only letters and digits"),
        (changing("EmailFuntion", "Timeout: 9"), "not in Lull's stack.*did you mean 'EmailFunction'"),
        ("Resources: {EmailQueue: {Type: AWS::SQS::Queue}}", "already has one.*leave out Type"),
        ("Conditions: {HasOwnBus: !Equals [a, a]}", "already has one.*!Replace"),
        ("Outputs: {ApiUrl: {Value: mine}}", "already has one"),
        ("Resources: {EmailFunction: {Timeout: 9}}", "'Timeout'.*put it under Properties"),
        (changing("EmailFunction", "Timeout: "), "Timeout: has no value"),
        (changing("EmailFunction", "Events: none"), "Events: must be a mapping"),
        (changing("EmailFunction", "Evnts: !Remove "), "did you mean 'Events'"),
        (changing("EmailFunction", "CodeUri: absent"), "EmailFunction: its CodeUri, .*absent, does not exist"),
        (changing("EmailFunction", "CodeUri: README.md"), "is not a folder"),
        (changing("EmailFunction", "Role: !Append [a]"), "adds a list to a list"),
        ("Globals: {Function: {Layers: [mine]}}", r"Layers: the stack has a list here\. Write !Append"),
        ("Globals: {Function: {Layers: !Apend [mine]}}", "Write !Append"),
        ("Globals: {Function: {Layers: !Append [!Remove a]}}", "!Remove has no meaning inside"),
        ("Outputs: {Mine: {Value: !Reff Table}}", "no function 'Reff'; did you mean 'Ref'"),
        ("Outputs: {Mine: {Value: !Sub '${Tabel.Arn}'}}", "Outputs.Mine: .*did you mean 'Table'"),
        ("Resources: {Mine: {Type: AWS::S3::Bucket, Condition: Nope}}", "no condition 'Nope'"),
        ("Resources: {Mine: {Type: AWS::S3::Bucket, DependsOn: [Nope]}}", "no resource or parameter 'Nope'"),
        ("Resources: {Logs: !Remove }", "no resource or parameter 'Logs'"),
        ("Statements: {EmailFunction: [{Effect: Allow}]}", "no role 'EmailFunction'"),
        ("Statements: {EmailRole: {Effect: Allow}}", "must be a list of IAM statements"),
        ("Set: {DueShard: 3}", "did you mean 'DueShards'"),
        ("Set: {DueShards: 0}", "must be from 1 to"),
        ("Set: {DueShards: !Ref MemorySize}", "must be text or a number"),
        ("Set: {Reach: live}", "comes from --reach"),
        ("Set: {UsesChat: true}", "comes from --reach or the profile"),
        (changing("Table", "TableName: mine"), "a new name would replace the table"),
        (changing("InboxTable", "KeySchema: !Replace []"), "would replace the table"),
        (changing("Table", "LocalSecondaryIndexes: [a]"), "would replace the table"),
        (changing("Table", "GlobalSecondaryIndexes: !Replace []"), "Lull needs its own"),
        ("Resources: {AuditTable: {Condition: HasOwnBus}}", "could remove or replace the table"),
        ("Resources: {Table: !Remove }", "could remove or replace the table"),
        (changing("EmailQueue", "QueueName: mine"), "would replace the queue"),
        (changing("LinkKey", "GenerateSecretString: {PasswordLength: 9}"), "would replace the key"),
    ],
)
def test_the_check_names_a_fault(adopted, lull, text, cause):
    Path("stack.yaml").write_text(text)
    with pytest.raises(Refused, match=rf"stack\.yaml: .*{cause}"):
        lull("check")


@pytest.mark.parametrize("command", [SIMULATE, DEPLOY, ("invoke", "sms"), ("layer", "built")], ids=lambda it: it[0])
def test_every_command_refuses_a_bad_one(adopted, lull, command):
    Path("stack.yaml").write_text(changing("Tabel", "DeletionProtectionEnabled: true"))
    with pytest.raises(Refused, match="did you mean 'Table'"):
        lull(*command)


@pytest.mark.parametrize(("code", "cause"), [("handler = = 1", "SyntaxError"), ("import typo", "No module named")])
def test_a_broken_handler_is_named_with_its_fault(adopted, lull, code, cause):
    Path("stack.yaml").write_text(changing("IngestFunction", "CodeUri: mine"))
    Path("mine").mkdir()
    Path("mine/handler.py").write_text(code)
    with pytest.raises(Refused, match=rf"mine/handler\.py: .*{cause}"):
        lull(*SIMULATE)


def test_a_tables_own_name_must_be_the_one_that_the_stack_has(account, lull):
    named = changing("Table", "TableName: !Keep {Fn::Sub: '${AWS::StackName}-${AWS::Region}'}")
    Path("stack.yaml").write_text(named)
    assert lull(*SIMULATE).exit_code == 0
    lull(*DEPLOY)
    with pytest.raises(Refused, match=r"called lull-Table-1A2B3C\. With the name lull-eu-west-1, .* would replace"):
        lull(*DEPLOY)

    account.table = "lull-eu-west-1"
    lull(*DEPLOY)
    Path("stack.yaml").unlink()
    with pytest.raises(Refused, match=r"With no TableName, .* would replace"):
        lull(*DEPLOY)


def test_a_prepared_build_says_where_it_may_go_and_keeps_the_values_left_out(account, lull):
    Path("stack.yaml").write_text("Parameters: {Password: {Type: String, NoEcho: true}}")
    lull(*DEPLOY, "--set", "DueShards=5", "--set", "Password=masked")
    assert not sam.PREPARED.exists()

    lull(*DEPLOY, "--prepare")

    prepared = json.loads(sam.PREPARED.read_text())
    assert prepared.pop("parameters") == json.loads(sam.PARAMETERS.read_text()) | {"DueShards": "5"}
    assert prepared == {"stack": "lull", "account": "123456789012", "region": "eu-west-1"}

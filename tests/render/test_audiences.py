"""`lull check` and `lull preview` with tenants, topics, steps and digests."""

import json

import pytest

from lull.config.vocabulary import Channel
from lull_tools.authoring.check import check_policy
from tests.render.conftest import NOTIFY, ROUTE

OF_TENANT = ROUTE | {"tenant": "detail.tenant"}
EVENT = {"source": "shop", "detail-type": "Note", "detail": {"to": "ana", "tenant": "acme"}}
OTHER = {"name": "other", "source": "shop", "detail_type": "Other", "to": "detail.to", "about": "detail.to"}
BATCHED = {"digest": "roundup", "batch": {"for": "10m"}}


def routes(project, *routes):
    project.write("routes.yaml", {"routes": list(routes)})


def sequence(*steps, channels=("email",), **route):
    then = [{"after": "5m", "channels": ["push"]} | step for step in steps]
    return ROUTE | route | {"notify": NOTIFY | {"channels": list(channels), "then": then}}


def warnings(project):
    _, problems, found = check_policy(project.config)
    assert problems == []
    return found


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("{{ tenant.nmae }}", "tenant.nmae is not defined; did you mean 'name'?"),
        ("{{ tenant.data.plan }}", "tenant.data.plan is in no sample tenant; beside the sample event, add `- tenant:"),
        ("{{ total }}", "total is not defined"),
    ],
)
def test_a_name_that_a_tenants_template_lacks(project, text, says):
    routes(project, OF_TENANT)
    project.write("samples/shop.yaml", [EVENT])
    project.template(text=text)

    [problem] = project.problems()
    assert says in problem


def test_a_template_is_tried_without_a_tenant_where_a_route_has_none(project):
    routes(project, OF_TENANT, ROUTE | {"name": "plain", "key": "detail.tenant"})
    project.write("samples/shop.yaml", [EVENT])
    project.template(text="From {{ tenant.id }}")
    assert project.problems()[0].endswith("Note, whose route has no tenant)")

    project.template(text="From {{ tenant.id if tenant else 'us' }}")
    assert project.problems() == []


def test_a_tenant_who_was_never_saved_is_tried_too(project):
    routes(project, OF_TENANT)
    project.write("samples/shop.yaml", [EVENT])
    project.template(text="From {{ tenant.name }}")
    [warning] = warnings(project)
    assert warning.endswith("(for a tenant who was never saved, whose fields are null)")

    project.template(text="From {{ tenant.name or tenant.id }}")
    assert warnings(project) == []


def test_a_bad_sample_tenant(project):
    project.write("samples/shop.yaml", [EVENT, {"tenant": {"id": "acme", "color": "blue"}}])

    [problem] = project.problems()
    assert "shop.yaml: tenant 'acme': color: 'blue' is not a color" in problem


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ([], "Acme Ltd gold"),
        (["--tenant", "globex"], "Globex none"),
        (["--tenant", "initech"], "initech none"),
        (["--tenant", '{"name": "Other"}'], "Other gold"),
        (["--tenant", ""], "Us"),
        (["--event", "EVENT"], "Globex none"),
    ],
)
def test_preview_takes_a_tenant(project, lull, options, text):
    saver = {"name": "brand", "source": "shop", "detail_type": "Brand", "save_tenant": {"id": "'globex'"}}
    saver["save_tenant"]["name"] = "detail.name"
    routes(project, OF_TENANT, saver)
    acme = {"tenant": {"id": "acme", "name": "Acme Ltd", "data": {"plan": "gold"}}}
    project.write("samples/shop.yaml", [EVENT, acme, EVENT | {"detail-type": "Brand", "detail": {"name": "Globex"}}])
    event = project.write("../event.yaml", EVENT | {"detail": {"tenant": "globex"}})
    plan = "{{ tenant.data.plan if tenant.data else 'none' }}"
    project.template(text="{% if tenant %}{{ tenant.name or tenant.id }} " + plan + "{% else %}Us{% endif %}")

    options = [event if option == "EVENT" else option for option in options]
    _, printed = lull("preview", "note", "--config", project.config, "--json", *options)

    assert json.loads(printed)["channels"]["push"]["text"] == text
    assert warnings(project) == []


def test_a_steps_template_is_held_to_its_own_channels(project):
    project.samples({})
    project.template("long/v1/en", text="word " * 1000)
    routes(project, sequence({"template": "long", "channels": ["email"]}, channels=["sms"]))
    assert project.problems() == []

    routes(project, sequence({"template": "long", "channels": ["sms"]}))
    [problem] = project.problems()
    assert "long/v1/en.yaml" in problem
    assert project.policy.routes_using(Channel.SMS) == ["note"]


@pytest.mark.parametrize("audience", [{"topic": "detail.to"}, {"everyone": True}])
def test_a_crowd_has_profiles(project, audience):
    routes(project, {key: value for key, value in ROUTE.items() if key != "to"} | audience)
    project.samples({})
    project.template(text="Dear {{ recipient.name }}")

    assert project.problems() == []


def test_the_largest_digest_is_tried(project):
    project.classes(**BATCHED)
    project.samples({})
    project.template("roundup/v1/en", text="{% for it in messages %}A note for {{ it.detail.to }}. {% endfor %}")
    [warning] = warnings(project)
    assert warning.endswith("'sms' text (in a digest of 200 messages, which would then go one by one)")

    project.template("roundup/v1/en", text="{{ total }} notes")
    assert warnings(project) == []


SEEN = {"unless": "seen"}
MARK = OTHER | {"mark_seen": {"classes": ["order"]}}


@pytest.mark.parametrize(
    ("written", "says"),
    [
        ([sequence(SEEN)], ["then[1].unless: 'seen' is never true unless your app says so"]),
        ([sequence(SEEN, channels=["in_app"])], []),
        ([sequence(SEEN, about="detail.to"), MARK], []),
        ([sequence(SEEN), MARK], ["'seen' is never true", "no route that sends it has an 'about'"]),
        ([ROUTE, MARK], ["mark_seen: has no effect on 'order', as no route that sends it has 'unless'"]),
        ([sequence(SEEN | {"to": "detail.backup"}, channels=["in_app"])], ["did you mean 'seen_by_anyone'?"]),
        ([sequence({"to": "detail.backup", "channels": ["in_app"]}, SEEN | {"to": "detail.backup"})], []),
        ([sequence({"to": "detail.backup", "unless": "seen_by_anyone"}, channels=["in_app"])], []),
        ([OF_TENANT, OTHER | {"cancel": {"classes": ["order"]}}], ["'note' has a 'tenant' and 'other' has none"]),
        ([ROUTE, OTHER | {"subscribe": {"topic": "detail.to"}}], ["no route sends to these topics"]),
        ([OF_TENANT | {"topic": "detail.to"}, OTHER | {"subscribe": {"topic": "detail.to"}}], ["'other' has none"]),
        ([ROUTE | {"topic": "detail.to"}], []),
        ([ROUTE | {"topic": "detail.to"} | {key: {"topic": "id"} for key in ("subscribe", "unsubscribe")}], ["'id'"]),
        ([ROUTE, OF_TENANT | {"name": "twin"}], []),
        ([sequence({}), sequence({}, channels=["sms"], name="twin")], ["only one of their messages goes on push"]),
    ],
)
def test_what_is_allowed_but_unlikely_to_be_meant(project, written, says):
    routes(project, *written)

    found = warnings(project)

    assert len(found) == len(says)
    assert all(part in warning for part, warning in zip(says, found, strict=True))


@pytest.mark.parametrize(
    ("options", "channel", "says"),
    [
        (BATCHED, "in_app", "classes.order.batch: has no effect"),
        (BATCHED | {"stale_after": "10m"}, "email", "stale_after: '10m' is no longer than the wait for its batch"),
        (BATCHED | {"stale_after": "2d"}, "email", "frequencies.weekly: nobody can choose it: a message may wait 7d"),
    ],
)
def test_a_wait_that_does_no_good(project, options, channel, says):
    with (project.root / "delivery-window.yaml").open("a") as window:
        window.write("frequencies: {weekly: {at: '09:00', days: [mon]}}\n")
    project.classes(**options)
    project.template("roundup/v1/en")
    routes(project, ROUTE | {"notify": NOTIFY | {"channels": [channel]}})

    assert says in warnings(project)[0]

import json
from collections import Counter

from lull.platform.telemetry import Metric, Metrics


def flushed(metrics, capsys):
    """The lines, and each series's values as CloudWatch would take them."""
    metrics.flush()
    lines, series = [json.loads(line) for line in capsys.readouterr().out.splitlines()], {}
    for line in lines:
        for directive in line["_aws"]["CloudWatchMetrics"]:
            for names in directive["Dimensions"]:
                assert names[:2] == ["stack", "service"]
                for name in (metric["Name"] for metric in directive["Metrics"]):
                    values = line[name] if isinstance(line[name], list) else [line[name]]
                    assert len(values) <= 100
                    series.setdefault((name, *(line[each] for each in names[2:])), []).extend(values)
    return lines, series


def test_what_one_class_and_channel_did_takes_one_line(capsys):
    metrics = Metrics("stack")
    for _ in range(3):
        metrics.count(Metric.ACCEPTED, "booking", "email")
        metrics.count(Metric.DEFERRED, "booking", "email", class_="booking")
        metrics.add(Metric.HOLD_QUEUE_SATURATION, 2.5)
    lines, series = flushed(metrics, capsys)
    assert len(lines) == 1
    assert series == {
        ("Accepted", "booking", "email"): [3],
        ("Deferred", "booking"): [3],
        ("Deferred", "booking", "email"): [3],
        ("HoldQueueSaturation",): [2.5] * 3,
    }
    assert flushed(metrics, capsys) == ([], {})


def test_no_count_lands_in_another_series(capsys):
    metrics, expected = Metrics("stack"), Counter()
    for number in range(250):
        class_, channel = ("booking", "news")[number % 2], ("email", "sms", "push")[number % 3]
        metric = (Metric.SENT, Metric.ACCEPTED)[number % 5 == 0]
        metrics.count(metric, class_, channel)
        metrics.add(Metric.RETRIES, channel=channel)
        metrics.add(Metric.RELEASE_LATENESS, number)
        expected.update([(metric, class_, channel), (Metric.RETRIES, channel)])
    series = flushed(metrics, capsys)[1]
    assert series.pop(("ReleaseLateness",)) == list(range(250))
    assert {name: sum(values) for name, values in series.items()} == expected

"""Prints each part's tables, and returns its headline figures."""

from lull.app.schedule.sweep_helpers import SHARE
from lull.platform import limits
from tests.benchmarks.assumptions import LATENCY, MB_PER_CORE, MEMORY_SIZES, PRICES
from tests.benchmarks.fan_out import WARMED, million
from tests.benchmarks.growth import MOST_WRITE_UNITS
from tests.benchmarks.meter import usd_per_million
from tests.benchmarks.rig import seconds_at

_ROWS = {
    "Requests": ("requests", 1),
    "Of them, writes": ("writes", 1),
    "Write units, with indexes": ("write_units", 1),
    "Read units": ("read_units", 1),
    "Handler CPU, ms": ("cpu", 1000),
    "Billed time on a whole core, ms": ("seconds", 1000),
    "Billed time as shipped (modelled), ms": ("seconds_on_lambda", 1000),
    "Emulator's time past the latencies, ms": ("emulator_overrun", 1000),
}
_COSTS = {"Requests": "requests", "Items read": "items_read", "Read units": "read_units", "Write units": "write_units"}
_TIMES = ("seconds", "seconds_on_lambda")
# Write units grow by a step, and are shown apart: by day, a backlog's first two minutes need no timers.
_WORK = ("requests", "read_units", "invocations")


def table(title, header, rows):
    def cell(value):
        return (
            f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}" if isinstance(value, float) else str(value)
        )

    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)


def comparison(full, hurried, single, held, receipts, cold, textbook_mb):
    cases = {"at once": full, "alone": single, "held": held}
    columns = {f"{side.title()}, {case}": counts for case, sides in cases.items() for side, counts in sides.items()}
    columns["Lull, a receipt"] = receipts
    rows = ([label, *(float(c[name] * scale) for c in columns.values())] for label, (name, scale) in _ROWS.items())
    table("For each message", ["", *columns], rows)
    table("Handler CPU with no waits, ms", list(hurried), [[counts["cpu"] * 1000 for counts in hurried.values()]])
    table(
        "Lull's sender alone, ms for each message", list(_TIMES), [[full["lull"][f"email {n}"] * 1000 for n in _TIMES]]
    )
    fitting = [size for size in MEMORY_SIZES if size > textbook_mb]
    for counts in (sides["textbook"] for sides in cases.values()):
        priced = {size: seconds_at(size, counts["seconds"], counts["cpu"]) * size / 1024 for size in fitting}
        counts["gb_seconds"] = priced[cheapest := min(priced, key=priced.get)]
    print(f"\nThe textbook peaks at {textbook_mb:.0f} MB, and is priced at {cheapest} MB.")
    costs = [usd_per_million(counts) for counts in columns.values()]
    rows = ([name, *(cost.get(name, 0.0) for cost in costs)] for name in PRICES)
    table("US dollars a million", ["", *columns], [*rows, ["Total", *(sum(cost.values()) for cost in costs)]])
    rows = ([function, side, *(value * 1000 for value in used.values())] for (side, function), used in cold.items())
    table("Cold start, ms", ["Function", "Side", "Time", "CPU", "As shipped (modelled)"], sorted(rows))

    def ratio(sides, name):
        return sides["textbook"][name] / sides["lull"][name]

    return {
        "requests_immediate": full["lull"]["requests"],
        "writes_immediate": full["lull"]["writes"],
        "requests_deferred": held["lull"]["requests"],
        "requests_alone": single["lull"]["requests"],
        "read_units": full["lull"]["read_units"],
        "read_units_held": held["lull"]["read_units"],
        "billed_ratio": ratio(full, "seconds"),
        "billed_ratio_at_256_mb": ratio(full, "seconds_on_lambda"),
        "billed_ratio_alone": ratio(single, "seconds"),
        "cpu_ratio": min(ratio(full, "cpu"), ratio(hurried, "cpu")),
        "cpu_ratio_alone": ratio(single, "cpu"),
        "cold_start_ratio": min(
            cold["textbook", f]["seconds"] / cold["lull", f]["seconds"] for f in ("ingest", "email")
        ),
        "usd_per_million": sum(usd_per_million(full["lull"]).values()),
        "usd_per_million_held": sum(usd_per_million(held["lull"]).values()),
        "usd_per_million_alone": sum(usd_per_million(single["lull"]).values()),
        "usd_per_million_receipts": sum(usd_per_million(receipts).values()),
    }


def cold_code(by_channel):
    table("An urgent message from cold, s (modelled)", list(by_channel), [by_channel.values()])
    return {"cold_code_seconds": max(by_channel.values())}


def idle(costs):
    rows = ([name, count, usd] for name, (count, usd) in costs.items())
    table("An idle month", ["", "Count", "US dollars"], rows)
    return {"idle_usd_per_month": sum(usd for _, usd in costs.values())}


def providers(batches, logins, beside_slow):
    ses, names = batches["ses"], ("seconds", "cpu", "seconds_on_lambda")
    ratios = ["× SES", "Its CPU, × SES", "As shipped (modelled), × SES"]

    def times(figures, case):
        return [figures[case]["seconds"] * 1000, *(figures[case][name] / ses[case][name] for name in names)]

    rows = ([use, each["first"], each["later"], *times(each, "warm")] for use, each in batches.items())
    table("A batch of ten", ["Provider", "Connections opened", "By later batches", "Billed, ms", *ratios], rows)
    table("A sender's cold start", ["Provider", "ms", *ratios], ([u, *times(e, "cold")] for u, e in batches.items()))
    rows = ([*case, *seconds] for case, seconds in logins.items())
    table("A login code", ["First provider", "Is", "Second", "Seconds", "As shipped (modelled)"], rows)
    rows = ([count, seconds * 1000] for count, seconds in beside_slow.items())
    table("Ten webhooks", ["Slow receivers among them", "The last of the others arrives, ms"], rows)
    alone, beside = beside_slow.values()
    return {
        "provider_billed_ratio": max(times(each, "warm")[1] for each in batches.values()),
        "provider_cold_start_ratio": max(times(each, "cold")[1] for each in batches.values()),
        "provider_connections": max(each["first"] + each["later"] for each in batches.values()),
        "failover_seconds": max(seconds for seconds, _ in logins.values()),
        "slow_webhook_delay": max(beside - alone, 0),
    }


def backlogs(outcomes, at_other_rates, closing):
    for outcome in (*outcomes.values(), *at_other_rates.values()):
        assert (outcome.sent_once, outcome.failed) == (outcome.messages, 0), outcome
    evening, night, morning = closing
    assert night == 0, closing

    def growth(key, names=_WORK):
        return max(large[key].work[name] / outcomes[*key, "small"].work[name] for name in names)

    def pace(o):
        shares = f"{o.quota_used:.1%}", f"{o.throttled:.1%}"
        return [
            f"{o.messages:,}",
            o.first_seconds,
            *shares,
            o.urgent_seconds,
            float(o.marketing_lead),
            o.work["requests"],
        ]

    large = {key[:2]: outcome for key, outcome in outcomes.items() if key[2] == "large"}
    header = ["Messages", "First, s", "Quota used", "Throttled", "Slowest urgent, s", "Marketing's lead, s", "Requests"]
    rows = ([*key, *pace(outcome), growth(key), growth(key, ["write_units"])] for key, outcome in large.items())
    table("Backlogs at 14 a second", ["Backlog", "Provider", *header, "Growth", "In write units"], rows)
    rows = ([*key, *pace(outcome)] for key, outcome in at_other_rates.items())
    table("The release at other rates", ["A second", "Provider", *header], rows)
    print(f"\nA campaign that reaches 22:00: {evening:,} sent before, {night} in the night, {morning:,} after 07:00.")
    at_every_rate = [*large.values(), *at_other_rates.values()]
    return {
        "quota_used": min(o.quota_used for o in at_every_rate),
        "urgent_seconds": max(o.urgent_seconds for o in large.values()),
        "growth": max(map(growth, large)),
        "growth_in_write_units": max(growth(key, ["write_units"]) for key in large),
        "first_seconds": max(o.first_seconds for o in large.values()),
        "throttled": max(o.throttled for o in at_every_rate),
        "requests_paced": max(o.work["requests"] for key, o in large.items() if key[0] != "reminders"),
    }


def breadth(commands, routes):
    small, large = commands["small"], commands["large"]
    rows = ([f"`{name}`", small[name][0], large[name][0], round(large[name][1])] for name in small)
    table("Commands", ["Command", "Small, s", "Large, s", "Large, MB"], rows)
    small, large = routes["small"], routes["large"]
    rows = (
        [f"`{name}`", *(f"{c[name]['seconds'] * 1000:,.0f}" for c in (small, large)), *_effort(large[name])]
        for name in small
    )
    table("Routes", ["Route", "Small, ms", "Large, ms", "Large, CPU ms", "Large, requests"], rows)


def growth(listings, newcomers, write_units):
    def compare(title, sizes, rows):
        header = ["", *(f"{label}, at {size:,}" for label in _COSTS for size in sizes)]
        table(
            title, header, ([row, *(float(c[n]) for n in _COSTS.values() for c in both)] for row, both in rows.items())
        )
        return max(
            large[n] / small[n] for small, large in rows.values() for n in _COSTS.values() if small[n] or large[n]
        )

    small, large = listings.values()
    figures = {
        "listing_growth": compare(
            "Listings, by items stored", listings, {f"`{n}`": (small[n], large[n]) for n in small}
        ),
        "hold_queue_growth": compare("A hold queue, by its depth", newcomers, {"A newcomer": newcomers.values()}),
    }
    rows = ([case, units, MOST_WRITE_UNITS[case]] for case, units in write_units.items())
    table("Write units for each email, with indexes", ["", "Measured", "Target"], rows)
    return figures | {f"write_units_{case.replace(' ', '_')}": units for case, units in write_units.items()}


def fan_out(crowds, listed, whole_way, workers):
    def row(it):
        work = (it.work[name] for name in ("requests", "write_units", "read_units"))
        return [*work, it.seconds, f"{it.write_load:.0%}", f"{it.read_load:.0%}", it.login_seconds, it.ordinary_seconds]

    header = ["Requests", "Write units", "Read units", "All accepted, s", "Of the table's writes", "Of its reads"]
    rows = [[f"A topic of {size:,}", *row(crowds[size]), round(workers[size][0])] for size in sorted(crowds)]
    table(
        "Fan-out at night, until acceptance",
        ["", *header, "A login code, s", "An ordinary email, s", "Worker, MB"],
        [[f"A list of {min(crowds):,}", *row(listed), ""], *rows],
    )
    table("Requests for each message by day, until its send", ["To a list", "To a topic"], [whole_way])
    small, large = min(crowds), max(crowds)
    seconds = million(large, crowds[large], workers[large][1])
    print(f"\nA million (modelled), with {WARMED}: {seconds:,.0f} s.")
    print(f"A worker with a whole core takes {workers[large][1] * 1000:.1f} ms for each message.")
    ratios = [whole_way[1] / whole_way[0], *(it.work["requests"] / listed.work["requests"] for it in crowds.values())]
    return {
        "fan_out_requests_ratio": max(ratios),
        "fan_out_memory_growth": workers[large][0] / workers[small][0],
        "fan_out_table_load": max(max(it.write_load, it.read_load) for it in crowds.values()),
        "fan_out_login_seconds": max(it.login_seconds for it in crowds.values()),
        "fan_out_million_seconds": seconds,
    }


def digests(by_size):
    (small, *_), (large, *_) = by_size.values()
    rows = (
        [f"{size:,}", *(float(counts[name]) for counts in (joining, leaving) for name in _COSTS.values()), late]
        for size, (joining, leaving, late) in by_size.items()
    )
    titles = [f"{label}, {when}" for when in ("as the last joins", "for each as it leaves") for label in _COSTS]
    table("A digest, by its size", ["Messages", *titles, "Seconds late"], rows)
    return {"digest_growth": max(large[name] / small[name] for name in _COSTS.values())}


def strain(sweep, peaks):
    table("Peak memory, MB", list(peaks), [[round(megabytes) for megabytes in peaks.values()]])
    leader, helper, memory_mb = sweep
    rows = (
        [label, *(float(c[name] * scale * 1000) for c in (leader, helper))] for label, (name, scale) in _ROWS.items()
    )
    table("The sweep, for each thousand wake-ups", ["", "Itself", "A helper"], rows)

    def per_second(memory_mb):
        """The emulator can't keep up, so the waits are modelled: deletes, helpers and their calls side by side."""
        deletes, helpers = leader["writes"], 1 / SHARE
        waits = (deletes / limits.AT_ONCE + leader["requests"] - deletes - helpers) * LATENCY["dynamodb"]
        helpers_waits = helpers * LATENCY["lambda"] + helper["requests"] * LATENCY["sqs"] / limits.AT_ONCE
        helping = seconds_at(memory_mb, helpers_waits + helper["cpu"], helper["cpu"]) / limits.AT_ONCE
        return 1 / (seconds_at(memory_mb, waits + leader["cpu"], leader["cpu"]) + helping)

    return {
        "peak_mb": max(peaks.values()),
        "sweep_per_second": per_second(MB_PER_CORE),
        "sweep_per_second_at_256_mb": per_second(256),
        "sweep_per_second_as_shipped": per_second(memory_mb),
    }


def _effort(counts):
    return f"{counts['cpu'] * 1000:,.0f}", f"{counts['requests']:,.0f}"

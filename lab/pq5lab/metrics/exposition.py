"""Turns what `unbound-control stats_pq5` prints into Prometheus's text format."""

import re
from collections import defaultdict

from pq5lab.errors import LabError

_LINE = re.compile(r"(count|nanoseconds|gauge) ([\w.-]+) ([\w+-]+) (\d+)")
# Counters that differ only in their last part, and are mostly wanted as a sum.
_BUDGETS = re.compile(r"(num\.budget\.(?:refused|dryrun))\.(\w+)")


def _family(kind: str, counter: str) -> str:
    words = re.sub(r"\W", "_", re.sub(r"^(num|time)\.", "", counter))
    if kind == "gauge":
        return f"pq5_{words}_bytes" if counter.startswith("mem.") else f"pq5_{words}"
    return f"pq5_{words}_seconds_total" if kind == "nanoseconds" else f"pq5_{words}_total"


def _header(family: str, kind: str, meaning: str) -> str:
    return f"# HELP {family} {meaning}\n# TYPE {family} {kind}\n"


def up(is_up: bool) -> str:
    return _header("pq5_up", "gauge", "Whether the resolver answered.") + f"pq5_up {is_up:d}\n"


def metrics(totals: str) -> str:
    families: dict[str, list[str]] = defaultdict(list)
    for line in totals.splitlines():
        match = _LINE.fullmatch(line)
        if not match:
            raise LabError(f"the resolver is not pq5 0.2.0 or later; it said: {line}")
        kind, counter, member, value = match.groups()
        label = "vrf" if "vrf" in counter.split(".") else "scheme"
        if budget := _BUDGETS.fullmatch(counter):
            counter, label, member = budget[1], "budget", budget[2]
        if kind == "nanoseconds":
            value = "{}.{:09}".format(*divmod(int(value), 10**9))
        family = _family(kind, counter)
        meaning = f"{counter} in unbound-control(8)."
        header = _header(family, "gauge" if kind == "gauge" else "counter", meaning)
        labels = "" if member == "-" else f'{{{label}="{member}"}}'
        families[header].append(f"{family}{labels} {value}\n")
    if not families:
        raise LabError("the resolver closed the connection without an answer")
    return up(True) + "".join(header + "".join(samples) for header, samples in families.items())

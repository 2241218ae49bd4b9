"""pq5-speed, which times single signatures and proofs."""

import json
from typing import Any

from pq5lab.programs import locations, process

Result = dict[str, Any]


def measure(rounds: int, milliseconds: int, *names: str) -> dict[str, Any]:
    """Its JSON, for these schemes and VRFs or for all."""
    options = ["--rounds", str(rounds), "--milliseconds", str(milliseconds)]
    return dict(json.loads(process.run([locations.staged("pq5-speed"), *options, *names]).stdout))


def samples(result: Result, operation: str) -> list[float]:
    """Microseconds in each round. Empty where the scheme has no such operation."""
    measured = result["microseconds"][operation]
    return [float(sample) for sample in measured["samples"]] if measured else []

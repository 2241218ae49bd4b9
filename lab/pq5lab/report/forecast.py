"""What share of a core each signature scheme would take."""

import json
import statistics
from dataclasses import dataclass
from pathlib import Path

from pq5lab.errors import LabError
from pq5lab.programs import speed
from pq5lab.report.capacity import Model

DEPLOYMENTS = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Scenario:
    name: str
    queries_per_second: float
    deployment: float
    verifications_per_second: float

    def core_share(self, microseconds: float) -> float:
        return self.verifications_per_second * microseconds / 1e6


def scenarios(model: Model, load: float | None = None) -> list[Scenario]:
    """Today's mean and peak, and then wider deployment at the peak, for which `load` stands in."""
    peak = load or model.peak_load
    today = [("mean", model.mean_load), ("given" if load else "peak", peak)]
    return [Scenario(name, q, model.deployment, model.verifications(q)) for name, q in today] + [
        Scenario(f"{share:.0%} signed", peak, share, model.verifications(peak, share))
        for share in DEPLOYMENTS
    ]


def costs(path: Path | None) -> dict[str, float]:
    """Microseconds for one verification with a prepared key, from pq5-speed's output or run."""
    try:
        results = (json.loads(path.read_bytes()) if path else speed.measure(3, 2))["results"]
        measured = {
            str(result["name"]): speed.samples(result, "prepared")
            for result in results
            if not result["name"].startswith("vrf-")
        }
        return {name: statistics.median(samples) for name, samples in measured.items() if samples}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise LabError(f"{path}: not the output of pq5-speed") from None

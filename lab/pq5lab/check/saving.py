"""--save: a folder for each failure, with its zones, its anchors and a scenario."""

from pathlib import Path

import dns.name

from pq5lab import records
from pq5lab.check import scenario
from pq5lab.check.model import Ask, Run, Status, Trial
from pq5lab.check.site import TOP, home, label_of
from pq5lab.check.suite import Suite
from pq5lab.signer import Zone

_NOTE = "; The zone as signed. What its server changed on the way out is in scenario.rpl.\n"


def save(folder: Path, run: Run, suite: Suite) -> None:
    for result in run.having(Status.FAIL):
        if trial := suite.trials.get(result.name):
            save_case(folder / label_of(result.name), result.name, trial, suite)


def save_case(folder: Path, name: str, trial: Trial, suite: Suite) -> None:
    homes = {home(step.question.name) for step in trial.steps() if isinstance(step, Ask)}
    world = suite.tree.world()
    world.anchors += [ds for ds in suite.site.islands if _home_of(ds) in homes]
    world.managed = {z: keys for z, keys in suite.site.managed.items() if _home_of(z) in homes}
    # First, as this leaves a changing zone at its last stage.
    text = scenario.write(name, trial, suite, world)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scenario.rpl").write_text(text)
    anchors = [*world.anchors, *(key for keys in world.managed.values() for key in keys)]
    (folder / "anchors").write_text("".join(f"{anchor}\n" for anchor in anchors))
    served = (zone for server in suite.servers() for zone in server.zones.values())
    own = [zone for zone in served if home(zone.origin) in homes]
    for zone in (suite.tree.root, _pruned(suite.tree.zones[TOP], homes), *own):
        stem = "root." if zone.origin == dns.name.root else zone.origin
        (folder / f"{stem}zone").write_text(_NOTE + zone.to_text())


def _home_of(record: str) -> str:
    return home(records.to_name(record.split()[0]))


def _pruned(top: Zone, homes: set[str]) -> Zone:
    """Without the other cases' delegations."""
    pruned = Zone(TOP, keys=top.keys)
    wanted = [("ns", "A")]
    for label in homes:
        wanted += [(label, "NS"), (label, "DS"), (f"ns.{label}", "A")]
    pruned.add(filter(None, (top.find(*item) for item in wanted)))
    return pruned

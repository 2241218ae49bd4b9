"""Runs experiments under one progress bar."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence

from tqdm import tqdm

from pq5lab.bench.experiments import Experiment
from pq5lab.bench.session import Choices, Session
from pq5lab.errors import LabError
from pq5lab.figures.results import Section
from pq5lab.lab import Lab

_BAR = "{percentage:3.0f}% |{bar:24}| {elapsed}<{remaining} {desc}"


def run_all(
    experiments: Mapping[str, Experiment],
    quick: bool,
    rounds: int | None,
    schemes: Sequence[str],
    choices: Choices,
) -> Iterator[Section]:
    weights = {name: one.SECONDS[0 if quick else 1] for name, one in experiments.items()}
    behind = 0
    with tqdm(total=sum(weights.values()), bar_format=_BAR, disable=None, leave=False) as bar:
        for name, experiment in experiments.items():

            def progress(doing: str, share: float, name: str = name, behind: int = behind) -> None:
                bar.n = behind + share * weights[name]
                bar.set_description_str(f"{name}: {doing}")

            yield _run(name, experiment, quick, rounds, progress, schemes, choices)
            behind += weights[name]


def _run(
    name: str,
    experiment: Experiment,
    quick: bool,
    rounds: int | None,
    progress: Callable[[str, float], None],
    schemes: Sequence[str],
    choices: Choices,
) -> Section:
    """A failure ends this experiment alone, and what it had yielded is kept."""
    section = Section(name, experiment.TITLE)
    started = time.monotonic()
    try:
        with Lab() as lab:
            session = Session(lab, quick, rounds, progress, schemes, choices)
            section.missing = session.missing
            for item in experiment.run(session):
                section.items.append(item)
    except (LabError, OSError) as error:
        section.error = str(error)
    section.seconds = round(time.monotonic() - started, 1)
    return section

"""Each module here is one experiment, selected by its name, with the attributes of Experiment."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Protocol, cast

from pq5lab.bench.session import Session
from pq5lab.figures.results import Item


class Experiment(Protocol):
    TITLE: str
    ORDER: int  # its place in the report
    SECONDS: tuple[int, int]  # about how long it takes, quick and in full

    def run(self, session: Session) -> Iterator[Item]: ...


def find_all() -> dict[str, Experiment]:
    modules = {
        found.name: cast(Experiment, importlib.import_module(f"{__name__}.{found.name}"))
        for found in pkgutil.iter_modules(__path__)
    }
    return dict(sorted(modules.items(), key=lambda pair: pair[1].ORDER))

"""The commands of an install by pip. `make install` has scripts/lib/launcher.in for this."""

import importlib.metadata
import os
import runpy


def _run(tool: str) -> None:
    os.environ["PQ5_VERSION"] = importlib.metadata.version("pq5")
    runpy.run_module(f"pq5lab.{tool}", run_name="__main__")


def check() -> None:
    _run("check")


def report() -> None:
    _run("report")

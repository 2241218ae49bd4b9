"""Where the lab finds the programs that it runs."""

import os
import shutil
from pathlib import Path

from pq5lab.errors import LabError

_BUILD = Path(__file__).resolve().parents[3] / "build"


def stage() -> Path:
    """The prefix under which pq5 is staged or installed."""
    return Path(os.environ.get("PQ5_STAGE") or _BUILD / "stage").absolute()


def staged(name: str) -> Path:
    """One of pq5's programs."""
    return _under(stage(), name, "scripts/build")


def stock(name: str) -> Path:
    """One of unmodified Unbound's programs."""
    prefix = Path(os.environ.get("PQ5_STOCK") or stage().parent / "stock").absolute()
    return _under(prefix, name, "scripts/build --stock")


def system(name: str | Path) -> Path:
    """A program given by path, or by name. Daemons are often outside a user's PATH."""
    found = shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")
    if not found:
        raise LabError(f"{name}: no such program")
    return Path(found).absolute()


def _under(prefix: Path, name: str, remedy: str) -> Path:
    for folder in ("bin", "sbin"):
        if (prefix / folder / name).exists():
            return prefix / folder / name
    raise LabError(f"{name} is not under {prefix}: run {remedy}")

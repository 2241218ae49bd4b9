"""Which features and cases a command line asks for."""

import fnmatch
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pq5lab.check import cases as catalogue
from pq5lab.check.model import Case, Feature
from pq5lab.errors import LabError
from pq5lab.signer.schemes import SCHEMES


@dataclass(frozen=True)
class Selection:
    numbers: Mapping[str, int]
    features: list[Feature]
    cases: list[Case]
    required: list[str]
    idle_exclusions: Sequence[str] = ()
    catalogue: Sequence[str] = ()  # every case's name, chosen or not


def select(
    patterns: Sequence[str] = (),
    excluded: Sequence[str] = (),
    required: Sequence[str] = (),
    moved: Iterable[tuple[int, str]] = (),
    extra: bool = False,
) -> Selection:
    """A feature is probed if a pattern, a chosen case or a requirement names it."""
    numbers = {name: scheme.number for name, scheme in SCHEMES.items()}
    for number, scheme in moved:
        numbers = {name: n for name, n in numbers.items() if n != number} | {scheme: number}
    features = catalogue.features(numbers)
    cases = catalogue.cases(numbers)
    probes = [feature.case_name for feature in features]
    every = probes + [case.name for case in cases]
    idle = [pattern for pattern in excluded if not any(_matches(name, pattern) for name in every)]
    names = probes + [case.name for case in cases if extra or not case.extra]
    for pattern in patterns:
        if not any(_matches(name, pattern) for name in names):
            raise LabError(f"no case matches '{pattern}'; see --list")
    chosen = {
        name
        for name in names
        if (not patterns or any(_matches(name, pattern) for pattern in patterns))
        and not any(_matches(name, pattern) for pattern in excluded)
    }
    if not chosen:
        raise LabError("every case is excluded")
    cases = [case for case in cases if case.name in chosen]
    demanded = list(dict.fromkeys(name for word in required for name in _named(word, features)))
    needed = {*demanded, *(need for case in cases for need in case.needs)}
    features = [f for f in features if f.name in needed or f.case_name in chosen]
    return Selection(numbers, features, cases, demanded, idle, every)


def _matches(name: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(name, f"*{pattern.lower()}*")


def _named(word: str, features: Sequence[Feature]) -> list[str]:
    word = word.lower()
    if word == "all":
        return [feature.name for feature in features if feature.build]
    pattern = "nsec5-*" if word == "nsec5" else word
    found = [f.name for f in features if fnmatch.fnmatchcase(f.name, pattern)]
    found = found or [f.name for f in features if str(f.number) == word][:1]
    if not found:
        known = ", ".join(feature.name for feature in features)
        raise LabError(f"cannot require '{word}'; there are all, nsec5, {known}")
    return found

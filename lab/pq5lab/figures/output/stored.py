"""The JSON file, from which the other reports can be made again."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from pq5lab.errors import LabError
from pq5lab.figures.results import Bars, Lines, Report, Section, Table
from pq5lab.figures.rounds import Spread

FORMAT = "pq5-bench"
VERSION = 1

_KINDS: dict[str, type] = {
    "report": Report,
    "section": Section,
    "table": Table,
    "bars": Bars,
    "lines": Lines,
    "spread": Spread,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def render(report: Report) -> str:
    document = {"format": FORMAT, "version": VERSION, **_encode(report)}
    return json.dumps(document, default=_encode, indent=1) + "\n"


def load(path: Path) -> Report:
    text = path.read_bytes()
    try:
        document = json.loads(text)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise ValueError("not written by pq5-bench")
        if document.get("version") != VERSION:
            raise ValueError(f"format version {document.get('version')} is not {VERSION}")
        report = json.loads(text, object_hook=_decode)
        if not isinstance(report, Report):
            raise ValueError("not written by pq5-bench")
    except (ValueError, TypeError) as error:
        raise LabError(f"{path}: {error}") from None
    return report


def _encode(value: Any) -> dict[str, Any]:
    return {"kind": _NAMES[type(value)], **vars(value)}


def _decode(members: dict[str, Any]) -> object:
    if members.get("kind") == "verdict":  # pq5 0.1.0 wrote such cells
        return members.get("text") or ("met" if members.get("met") else "missed")
    kind = _KINDS.get(str(members.get("kind")))
    if not kind:
        return members
    known = {field.name for field in dataclasses.fields(kind)}
    return kind(**{name: value for name, value in members.items() if name in known})

"""Finds chosen statements in Unbound's configuration files, and edits them where they stand."""

import glob
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pq5lab.errors import LabError

_INCLUDES = {"include", "include-toplevel"}
_CLAUSES = {
    *("server", "stub-zone", "forward-zone", "auth-zone", "rpz", "view", "remote-control"),
    *("python", "dynlib", "dnstap", "dnscrypt", "cachedb", "ipset"),
}
_COMMENT = r"#.*"
_VALUE = r""""(?:[^"\r\n\\]|\\.)*"|'(?:[^'\r\n\\]|\\.)*'|(?:[^'"\s\\]|\\.)+"""


@dataclass
class ConfigFile:
    path: Path
    text: str
    edits: dict[tuple[int, int], str] = field(default_factory=dict)

    def words(self) -> list[str]:
        """Without comments and quotes."""
        tokens = re.findall(f"{_COMMENT}|{_VALUE}", self.text)
        return [token.strip("\"'") for token in tokens if token[0] != "#"]

    def edited(self) -> bytes:
        parts, position = [], 0
        for (start, end), text in sorted(self.edits.items()):
            parts += [self.text[position:start], text]
            position = end
        return os.fsencode("".join(parts) + self.text[position:])


@dataclass
class Statement:
    file: ConfigFile
    span: tuple[int, int]
    option: str
    value: str
    clause: int  # the same for all statements of one clause
    pattern: Path | None = None  # of an include, which starts in the directory of its moment
    is_dropped: bool = False

    def __str__(self) -> str:
        return f'{self.option}: "{self.value}"'

    @property
    def place(self) -> str:
        line = self.file.text.count("\n", 0, self.span[0]) + 1
        return f"{self.file.path}:{line}"

    def replace(self, text: str) -> None:
        self.file.edits[self.span] = text

    def comment_out(self) -> None:
        self.is_dropped = True
        ends_line = re.compile(r"[ \t\r]*(#|\n|\Z)").match(self.file.text, self.span[1])
        self.replace(f"# {self}" + ("" if ends_line else "\n"))


class Configuration:
    """The statements with these options, in the order in which Unbound reads them."""

    def __init__(self, main: Path, options: Iterable[str]) -> None:
        keywords = "|".join([*options, *_INCLUDES, "directory"])
        self._tokens = re.compile(
            rf"{_COMMENT}|(?P<clause>{'|'.join(_CLAUSES)}):"
            rf"|(?P<option>{keywords}):(?:\s|{_COMMENT}\n)*(?P<value>{_VALUE})|{_VALUE}"
        )
        self.main = main
        self.directory = main.parent
        self.files: dict[Path, ConfigFile] = {}
        self.statements: list[Statement] = []
        self._clause = 0
        self._read(main, ())

    def all(self, *options: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.option in options]

    def last(self, option: str, default: str = "") -> str:
        return [default, *(statement.value for statement in self.all(option))][-1]

    def path(self, text: str) -> Path:
        return Path(os.path.normpath(self.directory / text))

    def _read(self, path: Path, parents: tuple[Path, ...]) -> None:
        if path not in self.files:
            self.files[path] = ConfigFile(path, os.fsdecode(path.read_bytes()))
        file = self.files[path]
        for token in self._tokens.finditer(file.text):
            if token["clause"]:
                self._clause += 1
            elif token["option"]:
                value = token["value"][1:-1] if token["value"][0] in "\"'" else token["value"]
                statement = Statement(file, token.span(), token["option"], value, self._clause)
                self.statements.append(statement)
                if statement.option == "directory":
                    self.directory = self.path(value)
                elif statement.option in _INCLUDES:
                    self._include(statement, (*parents, path))

    def _include(self, statement: Statement, parents: tuple[Path, ...]) -> None:
        statement.pattern = self.path(statement.value)
        pattern = str(statement.pattern)
        is_pattern = re.search(r"[*?[{]", pattern)
        for path in map(Path, _matches(pattern) if is_pattern else [pattern]):
            if path in parents:
                raise LabError(f"{statement.place}: {path} includes itself")
            if not path.is_file():
                raise LabError(f"{statement.place}: {path} is not a file")
            self._read(path, parents)


def _matches(pattern: str) -> Iterator[str]:
    """As glob(3) with GLOB_BRACE."""
    parts = re.split(r"\{([^{}]*)\}", pattern)
    choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(parts)]
    for choice in itertools.product(*choices):
        yield from sorted(glob.glob("".join(choice)))

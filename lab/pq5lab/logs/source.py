"""Reads large text files in batches of lines."""

import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO, cast

from pq5lab.errors import LabError

MAX_LINE_SIZE = 1 << 20
_CHUNK_SIZE = 1 << 18


@dataclass(frozen=True)
class Batch:
    path: str
    first_number: int
    lines: list[str]
    unterminated: bool = False  # the one line is the file's last, and has no newline

    def numbered(self) -> Iterator[tuple[str, str]]:
        """FILE:LINE and the text of each line that is neither blank nor a comment."""
        for number, line in enumerate(self.lines, self.first_number):
            if (text := line.strip()) and not text.startswith("#"):
                yield f"{self.path}:{number}", text


def batches(path: str, progress: Callable[[int], object] = lambda size: None) -> Iterator[Batch]:
    """- is standard input, and a name that ends in .gz is unpacked. Progress is in stored bytes."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stored:
            file = cast(BinaryIO, gzip.open(stored)) if path.endswith(".gz") else stored  # noqa: SIM115
            position = 0
            for batch, size in _split(path, file):
                size = size if file is stored else stored.tell() - position
                position += size
                progress(size)
                yield batch
    except (OSError, EOFError, zlib.error) as error:
        raise LabError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _split(path: str, file: BinaryIO) -> Iterator[tuple[Batch, int]]:
    number = 1
    while chunk := file.read(_CHUNK_SIZE):
        chunk += file.readline(MAX_LINE_SIZE)
        *lines, rest = chunk.decode("utf-8-sig", "replace").split("\n")
        if "\0" in rest[:4] or (lines and "\0" in lines[0][:4]):
            raise LabError(f"{path}:{number}: not UTF-8 text")
        yield Batch(path, number, lines), len(chunk)
        number += len(lines)
        if rest and file.read(1):
            raise LabError(f"{path}:{number}: the line is longer than {MAX_LINE_SIZE} bytes")
        if rest:
            yield Batch(path, number, [rest], unterminated=True), 0

"""What all of the lab's DNS daemons have in common."""

from pathlib import Path
from typing import Any

from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.programs.client import Client, Reply, is_answering
from pq5lab.programs.process import Command, Process
from pq5lab.records import NameLike, TypeLike


class Daemon:
    """A subclass writes its files and calls start, so a new instance is ready for queries."""

    process: Process

    def __init__(self, lab: Lab, name: str, endpoint: Endpoint | None = None) -> None:
        self.lab = lab
        self.endpoint = endpoint or lab.endpoint()
        self.directory = lab.folder(name)
        self.command: Command = []

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.write_text(text)
        return path

    def start(self) -> None:
        self.process = self.lab.spawn(self.command, self.directory)
        self.process.wait_until(self._is_ready)

    def stop(self) -> None:
        self.process.stop()

    def log(self) -> str:
        return self.process.log()

    def ask(self, name: NameLike, rdtype: TypeLike = "A", **settings: Any) -> Reply:
        """The settings are Client's fields."""
        return Client(self.endpoint, **settings).ask(name, rdtype)

    def _is_ready(self) -> bool:
        return is_answering(self.endpoint)

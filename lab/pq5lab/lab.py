"""The owner of one experiment's files, addresses and servers."""

import contextlib
import errno
import ipaddress
import itertools
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, Self, TypeVar

from pq5lab.endpoint import Endpoint
from pq5lab.programs import namespace
from pq5lab.programs.process import Command, Process

_FIRST_ADDRESS = ipaddress.IPv4Address("127.53.0.1")
_serial = itertools.count()


class Service(Protocol):
    def check(self) -> None: ...
    def stop(self) -> None: ...


S = TypeVar("S", bound=Service)


class Lab:
    """Closing it stops everything that was started in it and removes its folder.

    Every server has its own loopback address and the same port: 53 in a private namespace,
    else a free unprivileged one. Naming a port keeps the lab out of a namespace.
    """

    def __init__(self, port: int | None = None) -> None:
        self.isolated = port is None and namespace.enter()
        self.port = port or (53 if self.isolated else free_port())
        self._exit = contextlib.ExitStack()
        self._services: list[Service] = []
        self.directory = Path(self._exit.enter_context(tempfile.TemporaryDirectory(prefix="pq5-")))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._exit.close()

    def endpoint(self) -> Endpoint:
        """An address that nothing in this process has used."""
        return Endpoint(str(_FIRST_ADDRESS + next(_serial)), self.port)

    def folder(self, name: str) -> Path:
        """A new, empty folder."""
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.directory))

    def adopt(self, service: S) -> S:
        self._services.append(service)
        self._exit.callback(service.stop)
        return service

    def spawn(
        self, command: Command, folder: Path | None = None, env: Mapping[str, str] | None = None
    ) -> Process:
        folder = folder or self.folder(Path(command[0]).name)
        return self.adopt(Process(command, folder / "output.log", env))

    def check(self) -> None:
        """Raise if any server has crashed."""
        for service in self._services:
            service.check()


def free_port() -> int:
    """A port that neither TCP nor UDP has in use on any address."""
    while True:
        with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind(("", 0))
            try:
                udp.bind(tcp.getsockname())
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                return int(tcp.getsockname()[1])

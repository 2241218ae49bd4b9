"""Stands between the resolver and the servers, delays their replies, and counts the bytes.

It runs as a program, `relay.py SECONDS PORT FRONT=BACK...`, and prints the count after SIGTERM.
"""

import asyncio
import contextlib
import functools
import itertools
import signal
import socket
import sys
from collections.abc import Callable

Address = tuple[str, int]

_BUFFER_SIZE = 4 << 20


class Relay:
    def __init__(self, round_trip: float) -> None:
        self.round_trip = round_trip
        self.bytes = 0
        self._loop = asyncio.get_running_loop()

    async def join(self, front: Address, back: Address) -> None:
        self._join_udp(front, back)
        await asyncio.start_server(functools.partial(self._connect, back), *front, backlog=1024)

    def _later(self, action: Callable[[], object]) -> None:
        if self.round_trip:
            self._loop.call_later(self.round_trip, action)
        else:
            action()

    def _join_udp(self, front: Address, back: Address) -> None:
        """All queries leave by one socket, so each gets an ID of its own."""
        near, far = socket.socket(type=socket.SOCK_DGRAM), socket.socket(type=socket.SOCK_DGRAM)
        near.bind(front)
        far.connect(back)
        identifiers = itertools.cycle(range(1 << 16))
        askers: dict[bytes, tuple[bytes, Address]] = {}

        def query(wire: bytes, asker: Address) -> None:
            identifier = next(identifiers).to_bytes(2)
            askers[identifier] = wire[:2], asker
            far.send(identifier + wire[2:])

        def reply(wire: bytes, _: Address) -> None:
            identifier, asker = askers[wire[:2]]
            self._later(lambda: near.sendto(identifier + wire[2:], asker))

        for link, handle in ((near, query), (far, reply)):
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_SIZE)
            self._loop.add_reader(link, self._drain, link, handle)

    def _drain(self, link: socket.socket, handle: Callable[[bytes, Address], None]) -> None:
        with contextlib.suppress(BlockingIOError):
            for _ in range(32):
                wire, sender = link.recvfrom(65535, socket.MSG_DONTWAIT)
                self.bytes += len(wire)
                handle(wire, sender)

    async def _connect(
        self, back: Address, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        with contextlib.suppress(asyncio.CancelledError):  # at the end
            await asyncio.sleep(self.round_trip)  # the handshake
            far_reader, far_writer = await asyncio.open_connection(*back)
            await asyncio.gather(
                self._copy(reader, far_writer, lambda action: action()),
                self._copy(far_reader, writer, self._later),
            )

    async def _copy(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        when: Callable[[Callable[[], object]], object],
    ) -> None:
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                self.bytes += len(data)
                when(functools.partial(writer.write, data))
        when(writer.close)


async def _main(round_trip: str, port: str, *pairs: str) -> None:
    relay, ended = Relay(float(round_trip)), asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ended.set)
    for front, back in (pair.split("=") for pair in pairs):
        await relay.join((front, int(port)), (back, int(port)))
    print("ready", flush=True)
    await ended.wait()
    print(f"bytes={relay.bytes}", flush=True)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_main(*sys.argv[1:]))

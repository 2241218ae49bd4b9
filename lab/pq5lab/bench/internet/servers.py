"""All of the model's name servers, in one process. Each holds its replies back for a round trip,
and for one more on a new connection."""

import contextlib
import functools
import heapq
import itertools
import multiprocessing
import resource
import select
import socket
import struct
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection

import dns.flags
import dns.rcode

from pq5lab.bench.internet.zones import Model, ModelZone, Reply, Tcp
from pq5lab.errors import LabError

_UDP_SIZE = 1232
_OPT = struct.pack("!BHHIH", 0, 41, _UDP_SIZE, dns.flags.DO, 0)
_QR = int(dns.flags.QR)
_REFUSAL, _TRUNCATION = Reply.of(dns.rcode.REFUSED), Reply.of(int(dns.flags.AA | dns.flags.TC))
_QUERY_COUNTS = struct.pack("!4H", 1, 0, 0, 1)
_ANSWERS = {
    Tcp.ANSWERS_NONE: 0,
    Tcp.ANSWERS_FIRST: 1,
    Tcp.CLOSES_AFTER_FIRST: 1,
    Tcp.CLOSES_AFTER_TENTH: 10,
}
_CLOSING = {Tcp.CLOSES_AFTER_FIRST, Tcp.CLOSES_AFTER_TENTH}


class Servers:
    """Serves the model as it is now. The counts are: datagrams, truncated, connections,
    tcp_queries, malformed, abandoned (closed by the resolver while an answer was on its way),
    and most_silent (connections open at once to servers that answer none)."""

    def __init__(self, model: Model) -> None:
        if not model.lab.isolated:
            raise LabError("the model needs network namespaces, which are not allowed here")
        self._pipe, other_end = multiprocessing.Pipe()
        self._child = multiprocessing.get_context("fork").Process(
            target=lambda: _Loop(model, other_end).run(), daemon=True
        )
        self._child.start()
        other_end.close()
        model.lab.adopt(self)
        self.take_counts()

    def take_counts(self) -> Counter[str]:
        """Since the last call."""
        try:
            self._pipe.send(None)
            return Counter(self._pipe.recv())
        except (EOFError, OSError):
            raise LabError("the model's servers have ended") from None

    def check(self) -> None:
        if self._child.exitcode is not None and not self._pipe.closed:
            raise LabError(f"the model's servers ended with status {self._child.exitcode}")

    def stop(self) -> None:
        self._pipe.close()
        self._child.kill()
        self._child.join()


@dataclass(slots=True)
class _Stream:
    link: socket.socket
    zone: ModelZone
    established: float
    received: bytes = b""
    unsent: bytes = b""
    queries: int = 0
    answers_due: int = 0


class _Loop:
    def __init__(self, model: Model, pipe: Connection) -> None:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self._pipe, self._poll = pipe, select.epoll()
        self._handlers: dict[int, Callable[[], None]] = {}
        self._due: list[tuple[float, int, Callable[[], object]]] = []
        self._serial = itertools.count()
        self._counts: Counter[str] = Counter()
        self._silent = 0
        self._watch(pipe.fileno(), self._report)
        for zone in model.zones:
            for host in zone.hosts:
                udp = socket.socket(type=socket.SOCK_DGRAM)
                udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
                udp.bind(host)
                self._watch(udp.fileno(), functools.partial(self._read_datagram, udp, zone))
                tcp = socket.create_server(host, backlog=1024)
                tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._watch(tcp.fileno(), functools.partial(self._accept, tcp, zone))

    def run(self) -> None:
        due, handlers = self._due, self._handlers
        while True:
            for descriptor, _ in self._poll.poll(max(due[0][0] - time.time(), 0) if due else -1):
                handlers[descriptor]()
            now = time.time()
            while due and due[0][0] <= now:
                heapq.heappop(due)[2]()

    def _watch(self, descriptor: int, handler: Callable[[], None]) -> None:
        self._handlers[descriptor] = handler
        self._poll.register(descriptor, select.EPOLLIN)

    def _at(self, when: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._due, (when, next(self._serial), action))

    def _report(self) -> None:
        self._pipe.recv()
        self._pipe.send(self._counts)
        self._counts.clear()

    def _answer(self, query: bytes, zone: ModelZone, limit: int) -> bytes:
        end = query.find(b"\0", 12) + 1
        if query[4:12] != _QUERY_COUNTS or not end:
            self._counts["malformed"] += 1
            return b""
        reply = zone.reply(query[12:end].lower(), int.from_bytes(query[end : end + 2])) or _REFUSAL
        if end + 4 + sum(map(len, reply.parts)) + len(_OPT) > limit:
            self._counts["truncated"] += 1
            reply = _TRUNCATION
        head = query[:2], (_QR | reply.flags).to_bytes(2), reply.counts, query[12 : end + 4]
        return b"".join((*head, *reply.parts, _OPT))

    def _read_datagram(self, link: socket.socket, zone: ModelZone) -> None:
        query, peer = link.recvfrom(512)
        self._counts["datagrams"] += 1
        reply = self._answer(query, zone, _UDP_SIZE)
        self._at(time.time() + zone.round_trip, functools.partial(link.sendto, reply, peer))

    def _accept(self, listener: socket.socket, zone: ModelZone) -> None:
        link = listener.accept()[0]
        link.setblocking(False)
        self._counts["connections"] += 1
        self._silent += zone.tcp is Tcp.ANSWERS_NONE
        self._counts["most_silent"] = max(self._counts["most_silent"], self._silent)
        stream = _Stream(link, zone, time.time() + zone.round_trip)
        self._watch(link.fileno(), functools.partial(self._read_stream, stream))

    def _read_stream(self, stream: _Stream) -> None:
        try:
            data = stream.link.recv(65536)
        except ConnectionError:
            data = b""
        if not data:
            self._counts["abandoned"] += stream.answers_due > 0
            self._silent -= stream.zone.tcp is Tcp.ANSWERS_NONE
            stream.link.close()
            return
        data, zone = stream.received + data, stream.zone
        while len(data) >= (end := 2 + int.from_bytes(data[:2])):
            reply, data = self._answer(data[2:end], zone, 0xFFFF), data[end:]
            self._counts["tcp_queries"] += 1
            stream.queries += 1
            if stream.queries <= _ANSWERS.get(zone.tcp, stream.queries):
                stream.answers_due += 1
                when = max(time.time(), stream.established) + zone.round_trip
                self._at(when, functools.partial(self._send_answer, stream, reply))
        stream.received = data

    def _send_answer(self, stream: _Stream, reply: bytes) -> None:
        stream.answers_due -= 1
        is_flushing = bool(stream.unsent)
        stream.unsent += len(reply).to_bytes(2) + reply
        if not is_flushing:
            self._flush(stream)

    def _flush(self, stream: _Stream) -> None:
        with contextlib.suppress(OSError):  # the resolver has gone
            with contextlib.suppress(BlockingIOError):
                stream.unsent = stream.unsent[stream.link.send(stream.unsent) :]
            tcp = stream.zone.tcp
            if stream.unsent:
                self._at(time.time() + 0.001, functools.partial(self._flush, stream))
            elif tcp in _CLOSING and stream.queries >= _ANSWERS[tcp] and not stream.answers_due:
                stream.link.shutdown(socket.SHUT_WR)

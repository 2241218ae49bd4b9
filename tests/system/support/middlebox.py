"""A relay in front of a name server, which records all traffic and can spoil it."""

import contextlib
import socket
import threading
import time
import traceback

import dns.message

from pq5lab.errors import LabError
from pq5lab.programs.client import Client
from support import arrf


class Trip:
    """One query, and what was sent in reply."""

    def __init__(self, box, transport, wire, peer):
        self.box, self.transport, self.wire, self.peer = box, transport, wire, peer
        self.query = dns.message.from_wire(wire)
        self.name = self.query.question[0].name.to_text().lower()
        self.index = arrf.requested_index(self.query)
        self.replies = []

    def asks(self, name, rdtype):
        return self.name == name and self.query.question[0].rdtype.name == rdtype

    def fetch(self):
        """The server's reply."""
        tcp = self.transport == "tcp"
        return Client(self.box.server, tcp=tcp, tcp_fallback=False).send(self.wire).wire

    def send(self, wire):
        self.replies.append(wire)
        self.box.udp.sendto(wire, self.peer)

    def relay(self):
        self.send(self.fetch())


class Middlebox:
    """`rule` takes each UDP query's Trip, on a thread of its own. `tcp` is relay, hang or close."""

    def __init__(self, lab, server, endpoint):
        self.server, self.endpoint = server, endpoint
        self.rule = Trip.relay
        self.tcp = "relay"
        self.tcp_delay = 0
        self.trips = []
        self.connections = []
        self._faults = []
        self.udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.udp.bind(endpoint)
        self._listener = socket.create_server(endpoint, backlog=128)
        self._run(self._receive)
        self._run(self._accept)
        lab.adopt(self)

    def seen(self, name=None, transport=None):
        return [
            t for t in self.trips if name in (None, t.name) and transport in (None, t.transport)
        ]

    def refuse_tcp(self):
        for link in [self._listener, *self.connections]:
            _close(link)

    def check(self):
        faults, self._faults = self._faults, []
        if faults:
            raise LabError(f"the middlebox failed:\n{faults[0]}")

    def stop(self):
        self.refuse_tcp()
        _close(self.udp)

    def _run(self, job, *arguments):
        def guarded():
            try:
                job(*arguments)
            except OSError:
                pass  # either side has gone
            except Exception:
                self._faults.append(traceback.format_exc())

        threading.Thread(target=guarded, daemon=True).start()

    def _note(self, transport, wire, peer):
        self.trips.append(trip := Trip(self, transport, wire, peer))
        return trip

    def _receive(self):
        while (datagram := self.udp.recvfrom(65535))[0]:
            self._run(self.rule, self._note("udp", *datagram))

    def _accept(self):
        while True:
            link, peer = self._listener.accept()
            self.connections.append(link)
            self._run(self._serve_tcp, link, peer)

    def _serve_tcp(self, link, peer):
        with link, link.makefile("rb") as stream:
            while wire := stream.read(int.from_bytes(stream.read(2))):
                trip = self._note("tcp", wire, peer)
                if self.tcp == "close":
                    return
                if self.tcp == "relay":
                    time.sleep(self.tcp_delay)
                    reply = trip.fetch()
                    link.sendall(len(reply).to_bytes(2) + reply)


def _close(link):
    with contextlib.suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits on it
    link.close()

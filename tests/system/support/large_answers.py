"""A zone with large answers behind a middlebox, and a resolver that has not met it yet."""

import functools

from pq5lab.programs.authorities import Pq5Serve
from pq5lab.server.server import Server
from pq5lab.signer import Key, Zone
from support import LabTestCase, fresh_origin
from support.middlebox import Middlebox

# Short enough to wait for, and long enough for a busy machine.
IMPATIENT = "infra-cache-min-rtt: 200\n"

_OPTIONS = "val-algorithm-preset: pq5\naggressive-nsec: no\n"
_key = functools.cache(Key)


class LargeAnswerTestCase(LabTestCase):
    """With `front` set, pq5-serve --arrf stands between the middlebox and the zone's server."""

    front = False

    def start(self, options="", scheme="mldsa44", records="", hosts=20):
        """Sets zone, server, box and resolver. The zone has h0, h1 and so on."""
        at = self.lab.endpoint()
        records += "".join(f"\nh{i} A 192.0.2.{i}" for i in range(hosts))
        self.zone = Zone(fresh_origin(), f"ns A {at.host}\n{records}", [_key(scheme)])
        self.server = behind = Server(self.lab, self.zone)
        if self.front:
            arguments = ["--arrf", "--upstream", str(self.server.endpoint)]
            self.pq5_serve = behind = Pq5Serve(self.lab, arguments)
            self.addCleanup(behind.stop)
        self.box = Middlebox(self.lab, behind.endpoint, at)
        self.tree.delegate(self.zone.origin, at, self.zone.ds())
        self.resolver = self.start_unbound(_OPTIONS + options)
        self.addCleanup(self.resolver.stop)

    def name(self, label):
        return self.zone.name(label).to_text()

    def ask(self, label, rdtype="A"):
        return self.resolver.ask(self.name(label), rdtype, tcp=True)

    def resolve(self, label, rdtype="A", rcode="NOERROR"):
        """Asserts a secure answer, and gives the transport of each query that it took."""
        before = len(self.box.trips)
        self.assertSecure(self.ask(label, rdtype), rcode)
        return [t.transport for t in self.box.trips[before:] if t.asks(self.name(label), rdtype)]

    def whole_answer(self, trip):
        """What an ARRF server would cut up."""
        answer = self.server.exchange(trip.query).response
        answer.id = 0
        return answer.to_wire(max_size=65535, want_shuffle=False)

    def count(self, name):
        return self.resolver.stats()[name]

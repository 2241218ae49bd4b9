"""pq5-bench's slow link. A busy machine adds time and repeats packets, hence the lower bounds."""

import dns.message

from pq5lab.bench.setups.link import Link, Shape, has_netem
from pq5lab.bench.setups.lookups import FarSite, Mode
from pq5lab.programs import process, zonetools
from pq5lab.programs.client import Client
from support import LabTestCase

IP_AND_UDP = 28


class SlowLink(LabTestCase):
    def test_it_delays_the_tcp_handshake_and_counts_bytes(self):
        text = zonetools.zone_text("far.", self.lab.endpoint(), "a A 192.0.2.1\nb A 192.0.2.2")
        zones = {"far.": zonetools.Signing("mldsa44").sign(self.lab.folder("zone"), "far.", text)}
        link = Link(self.lab, Shape(100, 50_000), has_netem())
        cold = Mode("cold", "tcp-first: no\nmax-reuse-tcp-queries: 0")
        site = FarSite(self.lab, link, zones, cold)
        site.look_up("a.far.", "NOERROR")
        lookup = site.look_up("b.far.", "NOERROR")
        self.assertGreater(lookup.milliseconds, 590)  # UDP, the handshake, and TCP
        self.assertGreater(lookup.size, 2500)

        def counts_one_exchange_exactly():
            query = dns.message.make_query("a.far.", "A").to_wire()
            before = link.bytes_carried()
            reply = Client(site.server.endpoint).send(query)
            return link.bytes_carried() - before == len(query) + reply.size + 2 * IP_AND_UDP

        # TCP's last packets may still be on their way.
        process.wait_until(counts_one_exchange_exactly, "an exact count")

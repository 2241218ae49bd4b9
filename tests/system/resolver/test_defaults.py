"""The defaults of Unbound's own options, which are sized for large answers."""

import contextlib
import os
import re
import socket
from pathlib import Path

import dns.flags
import dns.message
import dns.query

from pq5lab.bench.internet.servers import Servers
from pq5lab.bench.internet.zones import Model, in_turn
from pq5lab.bench.traffic.clients import ask_at_rate
from pq5lab.programs import locations, process
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, Unbound
from pq5lab.signer import Key, Zone
from support import LabTestCase

SOCKETS = ("incoming-num-tcp", "outgoing-num-tcp", "outgoing-range")


def sockets_of(resolver):
    return [int(resolver.remote(f"get_option {name}")) for name in SOCKETS]


def resident_kilobytes(resolver):
    status = Path(f"/proc/{resolver.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1])


class Defaults(LabTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.tree.add(Zone("large.", "www A 192.0.2.1", [Key("mldsa44")]))

    def start_within(self, descriptors, options=""):
        resolver = self.start_unbound(options)
        resolver.stop()
        limit = ["prlimit", f"--nofile={descriptors // 2}:{descriptors}"]
        unable_to_raise = ["setpriv", "--bounding-set=-sys_resource"] if os.geteuid() == 0 else []
        resolver.command = [*limit, *unable_to_raise, *resolver.command]
        resolver.start()
        self.assertSecure(resolver.ask("www.large."))
        return resolver

    def test_receive_buffer_is_what_the_system_grants(self):
        resolver = self.start_unbound()
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
            granted = link.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) // 2
        self.assertIn(int(resolver.remote("get_option so-rcvbuf")), (granted, 4 << 20))
        self.assertNotIn("so-rcvbuf", resolver.log())
        self.assertEqual(self.start_unbound("so-rcvbuf: 0").remote("get_option so-rcvbuf"), "0\n")

    def test_what_the_operator_sets_stays(self):
        options = "incoming-num-tcp: 10\noutgoing-num-tcp: 10\noutgoing-range: 4096\n"
        resolver = self.start_unbound(options + "rrset-cache-size: 4m")
        self.assertEqual(sockets_of(resolver), [10, 10, 4096])
        self.assertEqual(int(resolver.remote("get_option rrset-cache-size")), 4 << 20)

    def test_they_fit_the_limit_on_descriptors_and_survive_reloads(self):
        resolver = self.start_within(1024, "num-threads: 2")
        incoming, outgoing, ports = before = sockets_of(resolver)
        self.assertGreater(min(before), 40)
        self.assertLess(2 * (incoming + outgoing + ports), 1024)
        for command in ("fast_reload", "reload"):
            resolver.reload(command)
            self.assertEqual(sockets_of(resolver), before)
        resolver.configure(PATIENT_OPTIONS + "num-threads: 8")
        resolver.reload()
        self.assertSecure(resolver.ask("www.large."))
        self.assertNotIn("fds", resolver.log())

    def test_a_given_range_that_fits_is_not_cut_for_tcp(self):
        resolver = self.start_within(2048, "outgoing-range: 1500")
        incoming, outgoing, ports = sockets_of(resolver)
        self.assertEqual(ports, 1500)
        self.assertGreater(min(incoming, outgoing), 100)

    def test_checkconf_shows_them(self):
        resolver = self.start_unbound()
        for name, value in zip(SOCKETS, sockets_of(resolver), strict=True):
            command = [locations.staged("unbound-checkconf"), "-o", name, resolver.config]
            self.assertEqual(int(process.run(command).stdout), value)

    def test_idle_capacity_costs_no_memory(self):
        few = self.start_unbound("incoming-num-tcp: 10\noutgoing-num-tcp: 10")
        self.assertLess(resident_kilobytes(self.start_unbound()) - resident_kilobytes(few), 2000)

    def test_hundreds_of_clients_can_hold_a_connection(self):
        resolver = self.start_unbound()
        query = dns.message.make_query("www.large.", "A", want_dnssec=True)
        with contextlib.ExitStack() as stack:
            links = [
                stack.enter_context(socket.create_connection(resolver.endpoint)) for _ in range(200)
            ]
            resolver.reload("fast_reload")
            for link in links[::-1] + links[:1]:
                dns.query.send_tcp(link, query)
                self.assertTrue(dns.query.receive_tcp(link)[0].flags & dns.flags.AD)

    def test_the_cache_holds_twice_what_four_megabytes_would(self):
        model = Model(self.lab, "mldsa44")
        questions = in_turn([model.add(0)], 3000)
        servers = Servers(model)
        resolver = Unbound(self.lab, model.world(), PATIENT_OPTIONS)
        for _ in range(2):
            servers.take_counts()
            for start in range(0, len(questions), 150):
                batch = questions[start : start + 150]
                self.assertEqual(
                    ask_at_rate(resolver.endpoint, batch, 1e5, process.PATIENCE).share, 1
                )
        self.assertEqual(servers.take_counts()["tcp_queries"], 0)

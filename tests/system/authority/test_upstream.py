"""pq5-serve --upstream lends its address to nobody, in front of a BIND that trusts it."""

import dns.flags

from pq5lab.endpoint import Endpoint
from pq5lab.lab import free_port
from pq5lab.programs import locations
from pq5lab.programs.authorities import Pq5Serve
from pq5lab.programs.daemon import Daemon
from pq5lab.server.server import Server
from pq5lab.signer import Zone
from support.tools import HEAD, ORIGIN, ToolTestCase


class Bind(Daemon):
    """Has a public and a private zone, and recurses only to `outside`."""

    def __init__(self, lab, outside):
        super().__init__(lab, "named", Endpoint("127.0.0.1", free_port()))
        host, port = self.endpoint
        self.write("public", HEAD + "www A 192.0.2.1\nout CNAME www.private.\nchild NS ns.other.\n")
        self.write("private", HEAD.replace(ORIGIN, "private.") + "www A 192.0.2.2\n")
        self.write("hints", f". 9 NS a.\na. 9 A {outside.host}\n")
        config = f"""
            options {{
                directory "{self.directory}"; pid-file none; session-keyfile none;
                listen-on port {port} {{ {host}; }}; listen-on-v6 {{ none; }};
                allow-recursion {{ 127/8; }}; dnssec-validation no; notify no;
                forward only; forwarders {{ {outside.host} port {outside.port}; }};
            }};
            controls {{ }};
            zone "." {{ type hint; file "hints"; }};
            zone "{ORIGIN}" {{ type primary; file "public"; }};
            zone "private." {{ type primary; file "private"; allow-query {{ 127/8; }}; }};
        """
        self.command = [locations.system("named"), "-g4n1", "-c", self.write("conf", config)]
        self.start()
        self.process.wait_for_log(" running\n")


class Front(ToolTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.outside = Server(cls.lab, Zone("outside.", "www A 192.0.2.3\nnew A 192.0.2.4"))
        cls.bind = Bind(cls.lab, cls.outside.endpoint)

    def front(self, *options):
        return Pq5Serve(self.lab, ["--upstream", str(self.bind.endpoint), *options])

    def test_it_relays_neither_recursion_nor_the_cache(self):
        self.assertEqual(self.bind.ask("www.outside.").answers(), ["192.0.2.3"])
        for front in self.front(), self.front("--arrf"):
            for tcp in False, True:
                self.assertEqual(front.ask("www.outside.", tcp=tcp).rcode, "REFUSED")
                self.assertEqual(front.ask("new.outside.", tcp=tcp).answers(), [])
                reply = front.ask(f"www.{ORIGIN}", tcp=tcp)
                self.assertEqual(reply.answers(), ["192.0.2.1"])
                self.assertEqual(dns.flags.to_text(reply.message.flags), "QR AA RD")
        self.assertEqual(self.outside.queries("new"), [])

    def test_it_refuses_names_outside_its_zones(self):
        front = self.front("--zone", ORIGIN.upper().rstrip("."), "--zone", "another")
        self.assertEqual(self.bind.ask("www.private.").answers(), ["192.0.2.2"])
        for name in "www.private.", "test.", f"x{ORIGIN}", ".":
            self.assertEqual(front.ask(name).rcode, "REFUSED")
        self.assertEqual(front.ask(f"out.{ORIGIN}").answers(), [])
        self.assertEqual(front.ask(f"wWw.{ORIGIN}").answers(), ["192.0.2.1"])
        self.assertEqual(front.ask(f"absent.{ORIGIN}").rcode, "NXDOMAIN")
        self.assertTrue(front.ask(f"a.child.{ORIGIN}").authority("NS"))

    def test_beyond_loopback_it_needs_its_zones(self):
        upstream = ["--upstream", str(self.bind.endpoint)]
        for address in "0.0.0.0@0", "::@0":
            done = self.run_tool("pq5-serve", "-l", "::1@0", "-l", address, *upstream)
            self.assertFails(done, "needs --zone NAME", 2)

"""pq5-import-config, and the package's unbound.conf, with the machine's folders moved aside."""

import ssl
import sys

import dns.flags
import dns.message
import dns.query

from pq5lab.programs import locations, process
from pq5lab.programs.client import Client, is_answering
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS
from pq5lab.signer import Zone
from support import CHECKOUT
from support.policy import MLDSA
from support.service import NOBODY, TwoUsersTestCase, as_nobody, make_certificate, make_control_keys

DROP_INS = 'include-toplevel: "/etc/unbound/unbound.conf.d/*.conf"\n'
LIKE_DEBIANS = {
    "unbound.conf": f"# Only drop-ins.\n{DROP_INS}",
    "unbound.conf.d/anchor.conf": 'server:\n auto-trust-anchor-file: "/var/lib/unbound/root.key"\n',
    "unbound.conf.d/control.conf": "remote-control:\n control-enable: yes\n"
    " control-interface: /run/unbound.ctl\n",
}
PI_HOLE = """\
server:
    username: unbound  # as the package has it
    pidfile: /run/unbound.pid
    logfile: "/var/log/unbound/unbound.log"
    verbosity: 1
    # username: a comment
    root-hints: "/var/lib/unbound/hints"
    private-address: fd00::/8
    private-address: 192.168.0.0/16
    edns-buffer-size: 1232 chroot: "" prefetch: yes
"""
POLICY = """\
server:
    directory: /etc/unbound
    module-config: "respip validator iterator"
    access-control-view: 127.0.0.9/32 children
    include: "lists/{a,b}*.list"
    hide-version: no
include-toplevel: "/etc/unbound/unbound.conf.d/*.conf"
server:
    version: last
view:
    name: children
    local-zone: "games." refuse
rpz:
    name: local.rpz.
    zonefile: rpz.zone
rpz:
    name: feed.rpz.
    zonefile: /etc/unbound/zones/feed.zone
    primary: 127.0.0.1@1
"""
SOA = "@ 3600 SOA ns hostmaster 1 36000 36000 864000 300\n"


class ImportTestCase(TwoUsersTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.zone = cls.tree.add(Zone("example.", "www A 192.0.2.1\n* A 192.0.2.2", [MLDSA]))

    def setUp(self):
        self.root, self.endpoint = self.folder(), self.lab.endpoint()
        self.source, self.target = self.root / "etc/unbound", self.root / "etc/pq5"
        world = self.tree.world()
        self.write("/etc/pq5/unbound.conf", (CHECKOUT / "debian/unbound.conf").read_text())
        # The package's binary has these built in.
        built_in = 'server:\nusername: ""\npidfile: ""\ndirectory: /etc/pq5\n'
        self.write("/etc/pq5/unbound.conf.d/0.conf", built_in)
        self.write("/var/lib/pq5/root.key", f"{world.anchors[0]}\n")
        process.run(["chown", "-R", "nobody", self.root / "var/lib/pq5"])
        self.write("/var/lib/unbound/root.key", f"{self.tree.root.get('@', 'DNSKEY')[0]} ;{{id}}\n")
        for name, text in LIKE_DEBIANS.items():
            self.write(name, text)
        self.write("root.hints", world.hints)
        self.write(
            "unbound.conf.d/lab.conf",
            f"server:\ninterface: {self.endpoint}\nroot-hints: root.hints\ndo-ip6: no\n"
            f"use-syslog: no\ndo-not-query-localhost: no\n{PATIENT_OPTIONS}",
        )

    def write(self, name, text):
        """A relative name lies in /etc/unbound."""
        path = self.root / name[1:] if name[0] == "/" else self.source / name
        for folder in ("/etc/", "/var/", "/run/", "/opt/"):
            text = text.replace(folder, f"{self.root}{folder}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def run_import(self, *options, status=0):
        folders = {
            "from": "etc/unbound",
            "from-state": "var/lib/unbound",
            "to": "etc/pq5",
            "to-state": "var/lib/pq5",
            "to-logs": "var/log/pq5",
            "to-run": "run/pq5",
        }
        arguments = [f"--{option}={self.root / folder}" for option, folder in folders.items()]
        # Without site packages, as where only the resolver is installed.
        tool = [sys.executable, "-S", locations.staged("pq5-import-config")]
        command = ["env", f"PQ5_STAGE={self.stage}", *tool, "--user=nobody", *arguments, *options]
        done = process.run(command, check=False)
        text = (done.stdout + done.stderr).replace(str(self.root), "")
        self.assertEqual(done.returncode, status, text)
        return text

    def start(self):
        """With the source gone, so that nothing can still lean on it."""
        process.run(["rm", "-r", self.source, self.root / "var/lib/unbound"])
        command = [self.stage / "sbin/unbound", "-d", "-c", self.target / "unbound.conf"]
        daemon = self.lab.spawn(as_nobody(command))
        self.addCleanup(daemon.stop)
        daemon.wait_until(lambda: is_answering(self.endpoint))
        self.assertSecure(self.ask("www.example."))

    def ask(self, name, **settings):
        return Client(self.endpoint, **settings).ask(name)

    def control(self, *arguments):
        command = [self.stage / "sbin/unbound-control", "-c", self.target / "unbound.conf"]
        return process.run([*command, *arguments]).stdout

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.root.rglob("*")}


class Configurations(ImportTestCase):
    def test_like_pi_holes_and_saved_on_windows(self):
        self.write("unbound.conf.d/pi-hole.conf", f"# caf\udce9\n{PI_HOLE}".replace("\n", "\r\n"))
        self.write("/var/lib/unbound/hints", self.tree.world().hints)
        text = self.run_import()
        for line in (
            'pi-hole.conf:3: dropped username: "unbound"',
            'anchor.conf:2: dropped auto-trust-anchor-file: "/var/lib/unbound/root.key"',
            'control.conf:3: dropped control-interface: "/run/unbound.ctl"',
            'changed logfile: "/var/log/unbound/unbound.log" to /var/log/pq5/unbound.log',
            "to do: Whatever renews /var/lib/unbound/hints",
            "no errors in /etc/pq5/unbound.conf",
        ):
            self.assertIn(line, text)
        self.assertIn(b"# caf\xe9\r\n", (self.target / "unbound.conf.d/pi-hole.conf").read_bytes())
        self.start()
        self.assertEqual(self.control("get_option", "prefetch"), "yes\n")
        self.assertIn("start of service", (self.root / "var/log/pq5/unbound.log").read_text())

    def test_tls_https_and_control_by_certificate(self):
        host, keys = self.endpoint.host, self.root / "etc/acme"
        keys.mkdir(0o700)
        _, pem = make_certificate(keys)
        make_control_keys(self.source)
        names = [("server-key", "server.key"), ("server-cert", "server.pem")]
        names += [("control-key", "control.key"), ("control-cert", "control.pem")]
        self.write(
            "unbound.conf.d/tls.conf",
            f"server:\ninterface: {host}@853\ninterface: {host}@443\n"
            "tls-service-key: '/etc/acme/tls.key'\ntls-service-pem:/etc/acme/tls.pem\n"
            f"remote-control:\ncontrol-interface: {host}\n"
            + "".join(f"{option}-file: /etc/unbound/unbound_{name}\n" for option, name in names)
            + "dnstap:\ndnstap-enable: yes\ndnstap-socket-path: /run/collector/tap\n",
        )
        text = self.run_import()
        self.assertIn("to do: Whatever renews /etc/acme/tls.key", text)
        self.assertIn("to do: dnstap-socket-path:", text)
        for key in self.target.rglob("*.key"):
            self.assertEqual(
                (key.stat().st_mode & 0o777, key.stat().st_gid), (0o640, NOBODY.pw_gid)
            )
        self.start()
        query = dns.message.make_query("www.example.", "A", want_dnssec=True)
        tls = {
            "ssl_context": ssl.create_default_context(cafile=pem),
            "server_hostname": "resolver.test",
        }
        self.assertTrue(dns.query.tls(query, host, process.PATIENCE, **tls).flags & dns.flags.AD)
        body = self.root / "query"
        body.write_bytes(query.to_wire())
        curl = ["curl", "-sSf", "--noproxy", "*", "--http2", "--cacert", pem, "-o", body]
        curl += ["--resolve", f"resolver.test:443:{host}", "--data-binary", f"@{body}"]
        curl += ["-H", "content-type: application/dns-message", "https://resolver.test/dns-query"]
        process.run(curl)
        self.assertTrue(dns.message.from_wire(body.read_bytes()).flags & dns.flags.AD)
        self.assertIn("control(ssl)", self.control("-s", host, "status"))

    def test_policy_zones_views_and_includes(self):
        self.write("unbound.conf", POLICY)
        self.write("unbound.conf.d/version.conf", "server:\nversion: earlier\n")
        self.write(
            "lists/ads.list", 'local-zone: "ads.example." always_nxdomain\ninclude: /opt/more'
        )
        self.write("/opt/more", "local-data: \"more.example. TXT 'username: x'\"\n")
        self.write("rpz.zone", f"$ORIGIN local.rpz.\n{SOA}$INCLUDE more.zone\n")
        self.write("more.zone", "blocked.example.local.rpz. CNAME .\n")
        self.write("zones/feed.zone", f"$ORIGIN feed.rpz.\n{SOA}fed.example CNAME .\n")
        self.assertNotIn("warning", self.run_import())
        self.assertEqual((self.root / "var/lib/pq5/zones").owner(), "nobody")
        (self.root / "opt/more").unlink()
        self.start()
        for name in ("blocked", "fed", "ads"):
            self.assertEqual(self.ask(f"{name}.example.").rcode, "NXDOMAIN", name)
        self.assertEqual(self.ask("games.", source="127.0.0.9").rcode, "REFUSED")
        self.assertIn("username: x", self.control("list_local_data"))
        self.assertEqual(self.control("get_option", "version"), "last\n")

    def test_defaults_that_the_source_relied_on(self):
        self.write(
            "unbound.conf.d/control.conf",
            "remote-control: control-enable: yes control-use-cert: no",
        )
        self.write("unbound.conf.d/subnet.conf", "server:\nsend-client-subnet: 192.0.2.0/24\n")
        self.run_import()
        self.start()
        self.assertIn("subnetcache", self.control("-s", "127.0.0.1", "status"))

    def test_control_that_was_off_opens_no_address(self):
        self.write(
            "unbound.conf.d/control.conf",
            "remote-control:\ncontrol-enable: no\ncontrol-interface: 0.0.0.0\ncontrol-use-cert: no",
        )
        self.run_import()
        self.start()
        interfaces = self.control("get_option", "control-interface")
        self.assertEqual(interfaces, f"{self.root}/run/pq5/control\n")


class Caution(ImportTestCase):
    def test_nothing_is_overwritten_unasked(self):
        before = self.snapshot()
        self.assertIn("would copy", self.run_import("--dry-run"))
        self.assertEqual(self.snapshot(), before)
        self.run_import()
        self.run_import()
        self.assertLessEqual(before.items(), self.snapshot().items())

        mine = self.write("/etc/pq5/unbound.conf.d/anchor.conf", "# mine\n")
        self.write("unbound.conf.d/new.conf", "server:\n")
        before = self.snapshot()
        self.assertIn(
            "overwrites:\n  /etc/pq5/unbound.conf.d/anchor.conf", self.run_import(status=2)
        )
        self.assertEqual(self.snapshot(), before)
        self.run_import("--force")
        self.assertNotIn("mine", mine.read_text())

    def test_another_root_is_not_given_up_in_silence(self):
        anchor = f". IN DS 1 13 2 {'ab' * 32}"
        self.write("unbound.conf.d/anchor.conf", f'server:\ntrust-anchor: "{anchor}"\n')
        self.assertIn("overwrites:\n  /var/lib/pq5/root.key", self.run_import(status=2))
        self.run_import("--force")
        self.assertEqual((self.root / "var/lib/pq5/root.key").read_text(), f"{anchor}\n")

    def test_bad_sources_are_named(self):
        for text, status, message in [
            (
                "\ninclude: /etc/unbound/unbound.conf",
                2,
                "bad.conf:2: /etc/unbound/unbound.conf includes itself",
            ),
            ("include: absent.conf", 2, "bad.conf:1: /etc/unbound/absent.conf is not a file"),
            ("server:\nnum-treads: 2\n", 1, "bad.conf:2: error: unknown keyword 'num-treads'"),
        ]:
            self.write("unbound.conf.d/bad.conf", text)
            self.assertIn(message, self.run_import(status=status))

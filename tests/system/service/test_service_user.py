"""What goes wrong between root and a service's own user, and that it is found in time."""

import os
import ssl

import dns.message
import dns.query

from pq5lab.programs import locations, process
from support.policy import MLDSA, PolicyTestCase
from support.service import NOBODY, TwoUsersTestCase, as_nobody, make_certificate

RPZ = 'module-config: "respip validator iterator"\nrpz:\nname: rpz.\nzonefile: rpz.zone\n'


class CheckBeforeAStart(TwoUsersTestCase):
    def setUp(self):
        self.roots, self.own = self.folder(), self.folder(NOBODY)

    def check(self, options, user=as_nobody):
        config = self.roots / "unbound.conf"
        head = f'server:\nusername: ""\npidfile: ""\ndirectory: "{self.roots}"\n'
        config.write_text(f"{head}{options}\n")
        return process.run(user([self.stage / "sbin/unbound-checkconf", config]), check=False)

    def test_what_only_root_could_do_fails(self):
        key, pem = make_certificate(self.roots)
        shared_key, _ = make_certificate(self.roots, "shared")
        shared_key.chmod(0o644)
        shared = "tls-service-key: shared.key\ntls-service-pem: shared.pem\n"
        (self.roots / "root.key").write_text(f"{self.tree.world().anchors[0]}\n")
        control = "remote-control:\ncontrol-enable: yes\n"
        for options, message in [
            ("username: daemon", "username: cannot switch to daemon"),
            (f"chroot: {self.roots}", "chroot: cannot change the root"),
            (f"{control}control-interface: {self.roots}/ctl", "control-interface: cannot create"),
            (f"tls-service-key: {key}\ntls-service-pem: {pem}", "tls-service-key: cannot read"),
            (f"{shared}tls-session-ticket-keys: {key}", "tls-session-ticket-keys: cannot read"),
            ("auto-trust-anchor-file: root.key", "auto-trust-anchor-file: cannot replace"),
            (
                f"{control}server-key-file: {key}\nserver-cert-file: {pem}\n"
                f"control-key-file: {key}\ncontrol-cert-file: {pem}",
                "server-key-file: cannot read",
            ),
        ]:
            with self.subTest(message):
                done = self.check(options)
                self.assertEqual(done.returncode, 1)
                self.assertIn(message, done.stderr)
                done = self.check(options, user=list)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_what_the_user_can_do_passes(self):
        (self.own / "root.key").write_text(f"{self.tree.world().anchors[0]}\n")
        done = self.check(
            f"username: nobody\nauto-trust-anchor-file: {self.own}/root.key\n"
            f"logfile: {self.own}/log\n"
            f"remote-control:\ncontrol-enable: yes\ncontrol-interface: {self.own}/ctl"
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(os.listdir(self.own), ["root.key"])

    def test_root_is_told_of_an_anchor_that_the_daemons_user_cannot_update(self):
        (self.roots / "root.key").write_text(f"{self.tree.world().anchors[0]}\n")
        done = self.check("username: nobody\nauto-trust-anchor-file: root.key", user=list)
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"cannot replace root.key as user id {NOBODY.pw_uid}", done.stderr)

    def test_a_key_that_does_not_fit_its_certificate_fails(self):
        (key, _), (_, pem) = (make_certificate(self.roots, name) for name in "ab")
        done = self.check(f"tls-service-key: {key}\ntls-service-pem: {pem}", user=list)
        self.assertEqual(done.returncode, 1)

    def test_a_relative_policy_zone_is_read_in_the_directory(self):
        done = self.check(RPZ)
        self.assertEqual(done.returncode, 1)
        self.assertIn("zonefile: cannot read rpz.zone", done.stderr)
        (self.roots / "rpz.zone").write_text("blocked.rpz. CNAME .\n")
        self.assertEqual(self.check(RPZ).returncode, 0)
        (self.roots / "rpz.zone").write_text("blocked.rpz. NONSENSE .\n")
        self.assertIn("error parsing zonefile", self.check(RPZ).stderr)

    def test_output_that_would_be_lost_is_named(self):
        done = self.check(
            f"logfile: log\nval-timing-log: timing\n{RPZ}primary: 127.0.0.1\n"
            f"dnstap:\ndnstap-enable: yes\ndnstap-socket-path: {self.roots}/tap"
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        for option in ("logfile", "val-timing-log", "zonefile", "dnstap-socket-path"):
            self.assertIn(f"warning: {option}: cannot write", done.stderr)


class ToolsRunByRoot(TwoUsersTestCase):
    def test_unbound_host_leaves_the_files_to_the_owner_of_their_folder(self):
        zone, own, world = self.zone([MLDSA]), self.folder(NOBODY), self.tree.world()
        (own / "root.key").write_text(f"{world.anchors[0]}\n")
        unbound = self.resolver(anchors=[])
        unbound.stop()
        self.reconfigure(
            unbound,
            f"auto-trust-anchor-file: {own}/root.key\nval-timing-log: {own}/timing\n"
            f'logfile: {own}/log\nmodule-config: "respip validator iterator"',
        )
        host = [locations.staged("unbound-host"), "-C", unbound.config, "-v", "-t", "A"]
        self.assertIn("(secure)", process.run([*host, str(zone.name("www"))]).stdout)
        self.assertIn("[  VALID  ]", (own / "root.key").read_text())
        owners = {path.name: path.owner() for path in own.iterdir()}
        self.assertEqual(owners, dict.fromkeys(["root.key", "timing", "log"], "nobody"))


class RenewedKeys(PolicyTestCase):
    def test_a_reload_keeps_the_old_key_until_the_new_one_loads(self):
        zone, folder, at = self.zone([MLDSA]), self.lab.folder("keys"), self.lab.endpoint()
        key, pem = make_certificate(folder)
        unbound = self.resolver(
            f"interface: {at.host}@8853\ntls-port: 8853\n"
            f"tls-service-key: {key}\ntls-service-pem: {pem}"
        )

        def assert_serves(trusted):
            query = dns.message.make_query(zone.name("www"), "A", want_dnssec=True)
            reply = dns.query.tls(
                query,
                at.host,
                process.PATIENCE,
                8853,
                ssl_context=trusted,
                server_hostname="resolver.test",
            )
            self.assertTrue(reply.flags & dns.flags.AD)

        old = ssl.create_default_context(cafile=pem)
        key.write_text("not yet\n")
        unbound.reload()
        self.assertIn("the earlier TLS keys stay in use", unbound.log())
        assert_serves(old)
        make_certificate(folder)
        unbound.reload()
        assert_serves(ssl.create_default_context(cafile=pem))

"""An address never takes plaintext commands unless control-use-cert says no."""

import contextlib
import itertools
import socket

from pq5lab.programs import process
from support.policy import PolicyTestCase
from support.service import make_control_keys

PORT = 8953


class ControlOverTls(PolicyTestCase):
    def setUp(self):
        self.host = self.lab.endpoint().host
        self.address = f"control-interface: {self.host}"
        self.keys = self.lab.folder("keys")
        make_control_keys(self.keys)
        self.key_options = "".join(
            f'{side}-{kind}-file: "{self.keys}/unbound_{side}.{suffix}"\n'
            for side in ("server", "control")
            for kind, suffix in (("key", "key"), ("cert", "pem"))
        )

    def clause(self, *lines):
        """It follows the lab's local socket, as a drop-in follows the package's."""
        return "\n".join(["remote-control:", self.key_options, *lines])

    def plaintext_status(self, port=PORT):
        link = socket.create_connection((self.host, port), process.PATIENCE)
        with link, link.makefile("rb") as stream, contextlib.suppress(ConnectionError):
            link.sendall(b"UBCT1 status\n")
            return b"is running" in stream.read()
        return False

    def test_an_address_after_a_socket_needs_a_certificate(self):
        for lines in itertools.permutations([self.address, "control-use-cert: yes"]):
            unbound = self.resolver(self.clause(*lines))
            self.assertFalse(self.plaintext_status())
            self.assertIn("is running", unbound.control("-s", self.host, "status"))
            self.assertIn("is running", unbound.control("status"))
            unbound.stop()

    def test_plaintext_can_be_asked_for(self):
        self.resolver(self.clause(self.address, "control-use-cert: no"))
        self.assertTrue(self.plaintext_status())

    def test_an_address_that_a_reload_opens_is_not_left_plain(self):
        unbound = self.resolver()
        lines = [self.address, "control-use-cert: yes", f"control-port: {PORT + 1}"]
        self.reconfigure(unbound, self.clause(*lines))
        unbound.reload()
        self.assertFalse(self.plaintext_status(PORT + 1))
        unbound.process.wait_for_log("TLS needs a restart")

    def test_checkconf_wants_the_keys_wherever_the_address_stands(self):
        (self.keys / "unbound_server.key").unlink()
        lines = ["control-enable: yes", f"control-interface: {self.keys}/socket"]
        self.assertEqual(self.checkconf(self.clause(*lines)).returncode, 0)
        done = self.checkconf(self.clause(*lines, self.address))
        self.assertEqual(done.returncode, 1)
        self.assertIn("server-key-file: cannot read", done.stderr)

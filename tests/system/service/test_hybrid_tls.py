"""DNS over TLS agrees on the post-quantum hybrid key exchange, given OpenSSL 3.5 or later."""

import contextlib
import select
import socket
import threading
import unittest

from pq5lab.programs import process
from support.openssl import linked_openssl
from support.policy import MLDSA, PolicyTestCase
from support.service import make_certificate

PORT = 8853
# A ServerHello's key_share extension: its length, group 4588, and 1,088 + 32 bytes to come.
HYBRID_SHARE = bytes.fromhex("0033 0464 11ec 0460")


def relay(listener, server, from_server):
    with (
        contextlib.suppress(OSError),
        listener.accept()[0] as near,
        socket.create_connection(server) as far,
    ):
        while data := (link := select.select([near, far], [], [])[0][0]).recv(65536):
            if link is far:
                from_server += data
            (near if link is far else far).sendall(data)


class HybridKeyExchange(PolicyTestCase):
    @classmethod
    def setUpClass(cls):
        cls.openssl, version = linked_openssl()
        if version < (3, 5):
            raise unittest.SkipTest("X25519MLKEM768 needs OpenSSL 3.5")
        super().setUpClass()

    def setUp(self):
        self.www, self.host = self.zone([MLDSA]).name("www"), self.lab.endpoint().host
        key, self.pem = make_certificate(self.lab.folder("keys"))
        self.resolver(
            f"interface: {self.host}@{PORT}\ntls-port: {PORT}\n"
            f"tls-service-key: {key}\ntls-service-pem: {self.pem}"
        )

    def test_as_a_server(self):
        done = process.run([self.openssl, "s_client", "-connect", f"{self.host}:{PORT}"])
        self.assertIn("Negotiated TLS1.3 group: X25519MLKEM768", done.stdout)

    def test_as_a_client(self):
        at, seen = self.lab.endpoint().host, bytearray()
        listener = self.enterContext(socket.create_server((at, PORT)))
        arguments = (listener, (self.host, PORT), seen)
        threading.Thread(target=relay, args=arguments, daemon=True).start()
        forwarder = self.resolver(
            f'tls-cert-bundle: {self.pem}\nforward-zone:\nname: "{self.www}"\n'
            f"forward-tls-upstream: yes\nforward-addr: {at}@{PORT}#resolver.test"
        )
        self.assertSecure(forwarder.ask(self.www))
        self.assertIn(HYBRID_SHARE, seen)

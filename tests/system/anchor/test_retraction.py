"""One thread drops verdicts while another is in the middle of a verification."""

import socket
from concurrent.futures import ThreadPoolExecutor

import dns.message

from pq5lab.programs.client import Reply
from pq5lab.programs.process import PATIENCE
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS
from pq5lab.signer import Key, Zone
from support import anchor_for
from support.policy import CLASSICAL, PolicyTestCase
from support.preload import PreloadedUnbound, preloading

HELD_UP = Key("ed25519")
OPTIONS = f"""{PATIENT_OPTIONS}
    num-threads: 2
    so-reuseport: yes
    val-own-arithmetic: no
    val-max-restart: 0
    aggressive-nsec: no
    verbosity: 4
"""
AFTER_THE_SWEEP = "reload_nopause_poll"
UNKNOWN_KEY = "signatures from unknown keys"


class Retraction(PolicyTestCase):
    def start(self):
        self.unbound = PreloadedUnbound(preloading("hold.c"), self.lab, self.tree.world(), OPTIONS)
        self.addCleanup(self.unbound.stop)

    def link_to_second_thread(self):
        """The first takes the commands. The kernel picks a thread by the client's port."""
        for _ in range(100):
            link = self.enterContext(socket.socket(type=socket.SOCK_DGRAM))
            link.settimeout(PATIENCE)
            link.connect(self.unbound.endpoint)
            before = self.unbound.stats()["thread1.num.queries"]
            link.send(dns.message.make_query("version.bind.", "TXT", "CH").to_wire())
            link.recv(512)
            if self.unbound.stats()["thread1.num.queries"] > before:
                return link
        self.fail("no query reaches the second thread")

    def replace_keys_while_verifying(self, zone, name):
        """Gives the reply that was held up. Only the key set changes, not the old signatures."""
        successor = Zone(zone.origin)
        link, held = self.link_to_second_thread(), self.unbound.directory / "held"
        self.unbound.write("hold", "")
        link.send(dns.message.make_query(name, "A", want_dnssec=True).to_wire())
        self.unbound.process.wait_until(held.exists, "verify")
        zone.hook = lambda x: x.asks("@", "DNSKEY") and x.answer(successor.get("@", "DNSKEY"))
        with ThreadPoolExecutor() as pool:
            try:
                self.unbound.configure(OPTIONS + anchor_for(successor))
                # Other commands stop the second thread, or are repeated by it.
                reloaded = pool.submit(self.unbound.remote, "fast_reload +p")
                self.unbound.process.wait_for_log(AFTER_THE_SWEEP)
            finally:
                held.unlink()
        self.assertEqual(reloaded.result(), "ok\n")
        return Reply(link.recv(65535), "udp")

    def zone_with_cached_keys(self):
        zone = self.zone([HELD_UP])
        self.start()
        self.assertSecure(self.unbound.ask(zone.name("www")))
        self.unbound.remote(f"flush_type {zone.origin} DNSKEY")  # the key cache keeps its copy
        return zone

    def test_of_an_answer(self):
        zone = self.zone_with_cached_keys()
        self.replace_keys_while_verifying(zone, zone.name("stripped"))
        self.assertBogus(self.unbound.ask(zone.name("stripped")), UNKNOWN_KEY)

    def test_of_a_key_set(self):
        zone = self.zone([HELD_UP])
        self.start()
        reply = self.replace_keys_while_verifying(zone, zone.name("www"))
        self.assertBogus(reply, "while building chain of trust")

    def test_of_a_ds_set(self):
        parent = self.zone_with_cached_keys()
        child = self.zone([CLASSICAL], under=parent.origin)
        reply = self.replace_keys_while_verifying(parent, child.name("www"))
        self.assertBogus(reply, UNKNOWN_KEY)

    def test_of_an_insecure_answer_and_delegation(self):
        child = self.zone([], under=self.zone_with_cached_keys().origin)
        self.replace_keys_while_verifying(child, child.name("www"))
        for name in ("www", "stripped"):
            self.assertBogus(self.unbound.ask(child.name(name)), "no DNSSEC records")

    def test_of_a_denial_of_ds(self):
        parent = self.zone_with_cached_keys()
        child = self.zone([], under=parent.origin)
        self.replace_keys_while_verifying(parent, child.name("www"))
        self.assertBogus(self.unbound.ask(child.name("stripped")), UNKNOWN_KEY)

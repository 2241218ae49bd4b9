"""No key and no verdict outlives a change of trust anchors."""

import threading
from concurrent.futures import ThreadPoolExecutor

import dns.edns
import dns.message

from pq5lab.programs.client import Client
from pq5lab.programs.process import PATIENCE
from pq5lab.signer import Key, Nsec3, Zone
from support import anchor_for, redis
from support.policy import CLASSICAL, PolicyTestCase

RELOADS = ("fast_reload", "fast_reload +p", "reload_keep_cache")
REVOKED_KSK = 385


def other_anchor(zone):
    return anchor_for(Zone(zone.origin))


class Changes(PolicyTestCase):
    def alias_to(self, zone):
        return self.zone([], text=f"alias CNAME {zone.name('www')}").name("alias")

    def change(self, unbound, options, command):
        self.reconfigure(unbound, options)
        unbound.reload(command)

    def test_an_anchor_is_added(self):
        for command in RELOADS:
            with self.subTest(command):
                genuine, forged = (self.zone([CLASSICAL], ds=[]) for _ in range(2))
                self.tree.delegate(genuine.origin, self.tree.server(genuine).endpoint)
                self.tree.delegate(forged.origin, self.tree.server(forged).endpoint)
                names = [self.alias_to(forged), forged.name("www"), genuine.name("www")]
                unbound = self.resolver()
                for name in names:
                    self.assertInsecure(unbound.ask(name))
                self.change(unbound, anchor_for(genuine) + other_anchor(forged), command)
                self.assertSecure(unbound.ask(genuine.name("www")))
                for name in (*names[:2], forged.name("stripped")):
                    self.assertBogus(unbound.ask(name))

    def test_an_anchor_is_replaced_and_removed(self):
        for command in RELOADS:
            with self.subTest(command):
                zone = self.zone([CLASSICAL])
                questions = [(zone.name("www"), "A"), (zone.name("www"), "TXT")]
                unbound = self.resolver(anchor_for(zone))
                for options, check in (
                    (anchor_for(zone), self.assertSecure),
                    (other_anchor(zone), self.assertBogus),
                    ("", self.assertSecure),
                    (f'domain-insecure: "{zone.origin}"', self.assertInsecure),
                ):
                    self.change(unbound, options, command)
                    for question in questions:
                        check(unbound.ask(*question))

    def test_an_insecure_point_comes_and_goes(self):
        zone = self.zone([CLASSICAL])
        server = str(self.tree.server(zone).endpoint)
        unbound = self.resolver()
        for add, remove in (
            ("insecure_add {0}", "insecure_remove {0}"),
            ("forward_add +i {0} {1}", "forward_remove +i {0}"),
            ("stub_add +i {0} {1}", "stub_remove +i {0}"),
        ):
            with self.subTest(add):
                self.assertSecure(unbound.ask(zone.name("www")))
                unbound.remote(add.format(zone.origin, server))
                self.assertInsecure(unbound.ask(zone.name("www")))
                unbound.remote(remove.format(zone.origin))
                self.assertSecure(unbound.ask(zone.name("www")))

    def test_other_zones_keep_their_verdicts(self):
        zone, other = self.zone([CLASSICAL]), self.zone([CLASSICAL])
        unbound = self.resolver()
        self.assertSecure(unbound.ask(other.name("www")))
        self.change(unbound, anchor_for(zone), "fast_reload")
        unbound.remote(f"insecure_add {zone.name('sub')}")
        hits = unbound.stats()["total.num.cachehits"]
        self.assertSecure(unbound.ask(other.name("www")))
        self.assertEqual(unbound.stats()["total.num.cachehits"], hits + 1)

    def test_a_validation_under_way_starts_over(self):
        zone = self.zone([CLASSICAL])
        asked, changed = threading.Event(), threading.Event()

        def hold_back_the_keys(exchange):
            if exchange.asks("@", "DNSKEY"):
                asked.set()
                changed.wait(PATIENCE)

        zone.hook = hold_back_the_keys
        unbound = self.resolver()
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(unbound.ask, zone.name("www"))
            self.assertTrue(asked.wait(PATIENCE))
            self.change(unbound, other_anchor(zone), "fast_reload")
            changed.set()
            self.assertBogus(reply.result())
        self.assertBogus(unbound.ask(zone.name("stripped")))

    def test_the_cache_of_client_subnets(self):
        zone = self.zone([CLASSICAL], Nsec3())
        subnet = dns.edns.ECSOption("192.0.2.0", 24, 24)
        zone.hook = lambda x: (
            x.query.options and x.response.use_edns(0, x.response.ednsflags, options=[subnet])
        )
        options = [dns.edns.ECSOption("192.0.2.0", 24)]
        query = dns.message.make_query(zone.name("www"), "A", want_dnssec=True, options=options)
        unbound = self.resolver(
            'module-config: "subnetcache validator iterator"\n'
            f'client-subnet-zone: "{zone.origin}"\ndomain-insecure: "{zone.origin}"'
        )
        client = Client(unbound.endpoint)
        for _ in range(2):
            self.assertInsecure(client.send(query.to_wire()))
        self.assertEqual(unbound.stats()["num.query.subnet_cache"], 1)
        unbound.remote(f"insecure_remove {zone.origin}")
        self.assertSecure(client.send(query.to_wire()))

    def test_a_cache_shared_with_a_resolver_that_has_other_anchors(self):
        zone = self.zone([CLASSICAL])
        shared = redis.shared_cache(self.lab)
        self.assertSecure(self.resolver(shared).ask(zone.name("www")))
        unbound = self.resolver(other_anchor(zone) + shared)
        self.assertBogus(unbound.ask(zone.name("www")))
        self.assertGreater(unbound.stats()["num.query.cachedb"], 0)

    def test_a_dump_from_a_resolver_that_has_other_anchors(self):
        zone = self.zone([CLASSICAL])
        source, unbound = self.resolver(), self.resolver(other_anchor(zone))
        self.assertSecure(source.ask(zone.name("www")))
        unbound.control("load_cache", stdin=source.control("dump_cache"))
        self.assertBogus(unbound.ask(zone.name("www")))

    def test_a_key_is_revoked(self):
        old, new = Key(), Key()
        zone = self.zone([old, new])
        zone.ttl = 1  # of the next key set, so that a probe follows soon
        zone.remove("@", "DNSKEY")
        zone.publish(old, new)
        zone.keys = [old]
        file = self.file(f"{zone.origin} DNSKEY {old.dnskey}\n{zone.origin} DNSKEY {new.dnskey}\n")
        unbound = self.resolver(f'permit-small-holddown: yes\nauto-trust-anchor-file: "{file}"')
        signed_by_old = zone.get("www", "A")
        zone.hook = lambda x: x.asks("www", "A") and x.answer(signed_by_old)
        self.assertSecure(unbound.ask(zone.name("www")))
        with zone.lock:
            zone.keys = [Key(flags=REVOKED_KSK, pair=old.pair), new]
            zone.remove("@", "DNSKEY")
            zone.publish(*zone.keys)
        unbound.process.wait_until(lambda: "REVOKED" in file.read_text(), "see the revocation")
        self.assertBogus(unbound.ask(zone.name("www")))

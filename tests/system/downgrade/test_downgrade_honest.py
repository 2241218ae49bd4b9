"""Honest zones that the downgrade rule must let through, each beside the attack that it is not."""

import itertools
import re
import time

import dns.rrset
import dns.zone

from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec3, Zone
from pq5lab.signer.keys import DAY
from support import fresh_origin
from support.clock import FOR_YEARS, Clock
from support.policy import (
    CLASSICAL,
    DOWNGRADE,
    DUAL,
    HARDEN_OFF,
    MLDSA,
    RECORDS,
    PolicyTestCase,
    ds_set,
    strip,
)

CLASSICAL_ZSK, MLDSA_ZSK, SPARE = Key(flags=256), Key("mldsa44", flags=256), Key("mldsa44")


def publish(zone, signing, also=(), ttl=300):
    with zone.lock:
        zone.remove("@", "DNSKEY")
        zone.add(dns.rrset.from_rdata(zone.origin, ttl, key.dnskey) for key in (*signing, *also))
        zone.keys = list(signing)


def revoked(key):
    return Key(key.scheme.name, flags=257 | 128, pair=key.pair)


class ClockTestCase(PolicyTestCase):
    serial = itertools.count()

    def setUp(self):
        self.clock = Clock(self.lab)
        self.tree.root.validity = FOR_YEARS

    def zone(self, *arguments, **settings):
        zone = super().zone(*arguments, **settings)
        zone.validity = FOR_YEARS
        return zone

    def clocked(self, options=""):
        unbound = self.clock.unbound(self.tree.world(), f"aggressive-nsec: no\n{options}")
        self.addCleanup(unbound.stop)
        return unbound

    def ask(self, unbound, zone):
        """For a name that is in no cache."""
        return unbound.ask(zone.name(f"n{next(self.serial)}.wild"))

    def set_ds(self, zone, keys, ttl):
        ds = [dns.rrset.from_rdata(zone.origin, ttl, key.ds(zone.origin)) for key in keys]
        self.tree.delegate(zone.origin, self.tree.server(zone).endpoint, ds)


class Lifetimes(ClockTestCase):
    def test_keys_end_with_their_ds_set(self):
        for before, after, verdict in (
            (DUAL, [CLASSICAL], "secure"),
            (DUAL, [], "insecure"),
            ([CLASSICAL], [], "insecure"),
        ):
            zone = self.zone(before)
            publish(zone, before, ttl=3600)
            self.set_ds(zone, before, 100)
            unbound = self.clocked()
            self.assertSecure(self.ask(unbound, zone))
            self.set_ds(zone, after, 100)
            self.clock.advance(100)
            publish(zone, after, ttl=3600)
            self.assertEqual(self.ask(unbound, zone).verdict, verdict)

    def test_a_ds_set_that_was_cached_earlier_ends_them_earlier(self):
        zone = self.zone(DUAL)
        self.set_ds(zone, DUAL, 200)
        unbound = self.clocked()
        self.assertSecure(unbound.ask(zone.origin, "DS"))
        self.set_ds(zone, [CLASSICAL], 200)
        self.clock.advance(100)
        self.assertBogus(self.ask(unbound, strip(zone, rdtype="A")), DOWNGRADE)
        self.clock.advance(100)
        self.assertSecure(self.ask(unbound, zone))

    def test_keys_end_with_a_ds_set_further_up(self):
        parent = self.zone([MLDSA])
        child = self.zone([MLDSA], under=parent.origin)
        self.set_ds(parent, [MLDSA], 100)
        unbound = self.clocked()
        self.assertSecure(self.ask(unbound, child))
        self.set_ds(parent, [], 100)
        self.clock.advance(100)
        publish(child, [])
        self.assertInsecure(self.ask(unbound, child))

    def test_a_renewed_ds_set_renews_the_demand_without_fetching_the_keys(self):
        zone = strip(self.zone(DUAL), "stripped")
        self.set_ds(zone, DUAL, 100)
        unbound = self.clocked()
        self.assertSecure(self.ask(unbound, zone))
        fetches = len(self.tree.server(zone).queries(zone.origin, "DNSKEY"))
        self.clock.advance(100)
        self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)
        self.assertEqual(len(self.tree.server(zone).queries(zone.origin, "DNSKEY")), fetches)

    def test_a_refusal_of_the_keys_ends_with_the_ds_set_too(self):
        zone = self.zone([CLASSICAL])
        self.set_ds(zone, DUAL, 20)
        unbound = self.clocked()
        self.assertBogus(self.ask(unbound, zone), DOWNGRADE)
        self.set_ds(zone, [CLASSICAL], 20)
        self.clock.advance(20)
        self.assertSecure(self.ask(unbound, zone))

    def test_any_leaves_out_a_key_set_that_is_newer_than_the_cached_one(self):
        zone = self.zone([MLDSA, MLDSA_ZSK])
        self.set_ds(zone, [MLDSA, SPARE], 300)
        unbound = self.clocked()
        self.assertSecure(self.ask(unbound, zone))
        publish(zone, [SPARE, MLDSA_ZSK])
        unbound.control("flush_type", str(zone.origin), "DNSKEY")
        reply = unbound.ask(zone.origin, "ANY")
        self.assertSecure(reply)
        self.assertEqual((len(reply.answers("SOA")), reply.answers("DNSKEY")), (1, []))


class StandBy(ClockTestCase):
    """RFC 5011, with the default hold-down."""

    def track(self, keys, options=""):
        self.tracked = strip(self.zone(keys, ds=[]), "stripped")
        self.path = self.file(f"{self.tracked.ds()[0]}\n")
        self.unbound = self.clocked(f'auto-trust-anchor-file: "{self.path}"\n{options}')
        self.assertSecure(self.probe())

    def probe(self, after=301):
        self.clock.advance(after)
        return self.ask(self.unbound, self.tracked)

    def learn(self, signing, also=()):
        publish(self.tracked, signing, also)
        for wait in (301, 301, 31 * DAY, 301):
            self.assertSecure(self.probe(wait))

    def state(self, key):
        return re.search(rf"id = {key.tag} .*\[ *(\w+) *\]", self.path.read_text())[1]

    def assertProtected(self):
        """With the keys and with the data alone, also after a restart."""
        for _ in range(2):
            self.assertSecure(self.probe())
            self.assertBogus(self.unbound.ask(self.tracked.name("stripped")), DOWNGRADE)
            strip(self.tracked)
            self.assertBogus(self.probe(), DOWNGRADE)
            strip(self.tracked, "stripped")
            self.unbound.reload()

    def test_a_key_that_signs_nothing_demands_nothing(self):
        for options in ("", "harden-algo-downgrade: yes"):
            self.track([CLASSICAL], options)
            self.learn([CLASSICAL], [MLDSA])
            self.assertEqual(self.state(MLDSA), "VALID")
            self.unbound.reload()
            self.assertSecure(self.probe())
            publish(self.tracked, [CLASSICAL])
            self.assertSecure(self.probe())
            self.assertEqual(self.state(MLDSA), "MISSING")
            self.unbound.reload()
            self.assertSecure(self.probe())

    def test_it_protects_once_it_has_signed(self):
        self.track([CLASSICAL])
        self.learn([CLASSICAL], [MLDSA])
        publish(self.tracked, DUAL)
        self.assertProtected()

    def test_a_key_that_signed_all_along_protects_after_the_hold_down(self):
        self.track([CLASSICAL])
        self.learn(DUAL)
        self.assertProtected()

    def test_a_made_up_signature_does_not_wake_it(self):
        self.track([CLASSICAL])
        self.tracked.hook = lambda x: tamper.flip_signatures(x, 18)
        self.learn(DUAL)
        publish(self.tracked, [CLASSICAL], [MLDSA])
        self.assertSecure(self.probe())

    def test_a_revoked_key_hands_its_protection_to_the_stand_by(self):
        self.track(DUAL)
        self.learn(DUAL, [SPARE])
        publish(self.tracked, [CLASSICAL, revoked(MLDSA)], [SPARE])  # its signature is stripped
        self.assertBogus(self.probe(), DOWNGRADE)
        publish(self.tracked, [CLASSICAL, SPARE])
        self.assertProtected()

    def test_a_revocation_ends_the_demand_though_a_stand_by_was_withdrawn(self):
        self.track(DUAL)
        self.learn(DUAL, [SPARE])
        publish(self.tracked, [CLASSICAL, revoked(MLDSA)])
        self.assertSecure(self.probe())
        publish(self.tracked, [CLASSICAL])
        self.unbound.reload()
        self.assertSecure(self.probe())

    def test_a_better_digest_for_the_post_quantum_key_costs_the_classical_one_no_trust(self):
        def anchors(zone):
            ds = ds_set(zone.origin, (CLASSICAL, 2), (MLDSA, 4))[0]
            path = self.file(f"{ds}\n")
            return f'auto-trust-anchor-file: "{path}"\n'

        zone = self.zone(DUAL, ds=[])
        unbound = self.clocked(anchors(zone))
        self.assertSecure(self.ask(unbound, zone))
        publish(zone, [CLASSICAL, revoked(MLDSA)])
        self.clock.advance(301)
        self.assertSecure(self.ask(unbound, zone))
        for algorithm in (13, 18):
            zone = strip(self.zone(DUAL, ds=[]), algorithm=algorithm)
            self.assertSecure(self.ask(self.resolver(anchors(zone) + HARDEN_OFF), zone))

    def test_an_exemption_gets_over_a_key_that_was_withdrawn_unrevoked(self):
        self.track(DUAL)
        publish(self.tracked, [CLASSICAL])
        self.assertBogus(self.probe(), DOWNGRADE)
        for command in ("pq_exempt_add", "pq_exempt_remove"):
            self.unbound.control(command, str(self.tracked.origin))
            self.assertSecure(self.probe())

    def first_release_state(self, zone, success_after_change, failures):
        changed = int(time.time()) - 9000
        keys = "".join(
            f"{zone.origin} 300 IN DNSKEY {key.dnskey} ;{{id = {key.tag} (ksk), size = 0b}} "
            f";;state=2 [  VALID  ] ;;count=0 ;;lastchange={since} ;;Thu Jan  1 00:00:00 2026\n"
            for key, since in ((CLASSICAL, changed - 40 * DAY), (MLDSA, changed))
        )
        return self.file(
            f"; autotrust trust anchor file\n;;id: {zone.origin} 1\n"
            f";;last_queried: {changed + 8000}\n;;last_success: {changed + success_after_change}\n"
            f";;next_probe_time: {changed + 20000}\n;;query_failed: {failures}\n"
            f";;query_interval: 3600\n;;retry_time: 3600\n{keys}"
        )

    def test_state_files_of_the_first_release(self):
        for success_after_change, failures, verdict in (
            (-3600, 7, "secure"),  # no probe has passed since the key became valid
            (0, 7, "secure"),
            (0, 0, "bogus"),
            (3600, 0, "bogus"),
            (3600, 7, "bogus"),
        ):
            for published in ([MLDSA], []):
                with self.subTest(success=success_after_change, failures=failures):
                    zone = self.zone([CLASSICAL], ds=[])
                    publish(zone, [CLASSICAL], published)
                    path = self.first_release_state(zone, success_after_change, failures)
                    unbound = self.resolver(f'auto-trust-anchor-file: "{path}"')
                    self.assertEqual(unbound.ask(zone.name("www")).verdict, verdict)

    def test_stock_reads_our_state_file(self):
        self.track(DUAL)
        self.unbound.stop()
        stock = self.resolver(f'auto-trust-anchor-file: "{self.path}"', stock=True)
        self.assertSecure(stock.ask(self.tracked.name("www")))


class SplitZone(Zone):
    """Classical keys alone sign the data, whatever else is published."""

    def signed(self, rrset, keys=None, validity=None):
        if keys is None and rrset.rdtype != dns.rdatatype.DNSKEY:
            keys = [key for key in self.keys if key.number == 13]
        return super().signed(rrset, keys, validity)


class SplitKeys(PolicyTestCase):
    def split(self, keys=(MLDSA, CLASSICAL_ZSK), vouched=(MLDSA,), denial=None):
        zone = SplitZone(fresh_origin(), RECORDS, keys, denial)
        ds = [dns.rrset.from_rdata(zone.origin, 300, key.ds(zone.origin)) for key in vouched]
        return self.tree.add(zone, ds=ds)

    def test_classical_keys_may_sign_the_data(self):
        zone, island = self.split(denial=Nsec3()), self.split(vouched=[])
        rolling = self.split([MLDSA, SPARE, CLASSICAL_ZSK, revoked(CLASSICAL)], [MLDSA, SPARE])
        rolling.keys.pop()
        signed, unsigned = (self.zone(keys, under=zone.origin) for keys in ([MLDSA], []))
        unbound = self.resolver(f'trust-anchor: "{island.ds()[0]}"')
        for each in (zone, island, rolling, signed):
            self.assertSecure(unbound.ask(each.name("x.wild")))
            self.assertSecure(unbound.ask(each.name("none")), "NXDOMAIN")
            self.assertSecure(unbound.ask(each.origin, "DNSKEY"))
        self.assertInsecure(unbound.ask(unsigned.name("www")))
        self.assertEqual(unbound.stats()["num.downgrade.refused"], 0)

    def test_every_other_mix_is_refused(self):
        unknown = Key("falcon512", flags=256)
        unbound = self.resolver()
        for keys, vouched in (
            ([MLDSA, CLASSICAL], [MLDSA]),
            ([MLDSA, CLASSICAL, CLASSICAL_ZSK], [MLDSA]),
            ([MLDSA, CLASSICAL, CLASSICAL_ZSK], DUAL),
            ([MLDSA, CLASSICAL_ZSK], [MLDSA, CLASSICAL_ZSK]),
            ([MLDSA, CLASSICAL_ZSK], [MLDSA, CLASSICAL]),
            ([MLDSA, CLASSICAL_ZSK], [MLDSA, unknown]),
            ([MLDSA, CLASSICAL_ZSK, MLDSA_ZSK], [MLDSA]),
            ([MLDSA, CLASSICAL_ZSK, unknown], [MLDSA]),
            ([MLDSA_ZSK, CLASSICAL_ZSK], [MLDSA_ZSK]),
        ):
            with self.subTest(keys=[(k.number, k.dnskey.flags) for k in keys], ds=len(vouched)):
                self.assertBogus(unbound.ask(self.split(keys, vouched).name("www")), DOWNGRADE)

    def test_a_dual_zone_cannot_be_passed_off_as_split(self):
        zone = self.split([MLDSA, MLDSA_ZSK, CLASSICAL_ZSK])
        fewer = dns.rrset.from_rdata(zone.origin, 300, MLDSA.dnskey, CLASSICAL_ZSK.dnskey)
        zone.hook = lambda x: (
            x.asks("@", "DNSKEY") and x.answer(zone.signed(fewer, [CLASSICAL_ZSK]))
        )
        self.assertBogus(self.resolver().ask(zone.name("www")))

    def test_the_classical_key_cannot_sign_another_key_set(self):
        zone = self.split()
        forged = dns.rrset.from_rdata(zone.origin, 300, CLASSICAL.dnskey)
        zone.hook = lambda x: x.asks("@", "ANY") and x.answer(zone.signed(forged, [CLASSICAL_ZSK]))
        unbound = self.resolver()
        self.assertSecure(unbound.ask(zone.name("www")))
        unbound.control("flush_type", str(zone.origin), "DNSKEY")
        self.assertBogus(unbound.ask(zone.origin, "ANY"), DOWNGRADE)


class AuthZones(ClockTestCase):
    def copy(self, zone, signers):
        """The zone's file, with a ZONEMD record that these keys sign."""
        zone.add("@ ZONEMD 1 1 1 " + "00" * 48)
        parsed = dns.zone.from_text(zone.to_text(), zone.origin, relativize=False)
        digest = dns.rrset.from_rdata(zone.origin, 300, parsed.compute_digest(1))
        parsed.delete_rdataset(zone.origin, "ZONEMD")
        parsed.delete_rdataset(zone.origin, "RRSIG", "ZONEMD")
        signed = "".join(f"{rrset}\n" for rrset in zone.signed(digest, signers))
        return self.file(parsed.to_text(relativize=False) + signed)

    def outcomes(self, zone, signers, fallback, options=""):
        """Of the check at the start, and of one after the DS set has expired."""
        unbound = self.clocked(
            f'{options}\nverbosity: 4\nauth-zone:\nname: "{zone.origin}"\nzonemd-check: yes\n'
            f'zonefile: "{self.copy(zone, signers)}"\nfallback-enabled: {fallback}'
        )
        unbound.process.wait_for_log("ZONEMD verification ")
        self.clock.advance(101)
        unbound.control("auth_zone_reload", str(zone.origin), check=False)
        unbound.process.wait_for_log("ZONEMD verification ", 2)
        return re.findall(r"ZONEMD verification (\w+)", unbound.log())

    def test_the_ds_set_decides_also_after_it_has_expired(self):
        for fallback in ("yes", "no"):
            for signing, idle, vouched, signers, options, outcome in (
                ([CLASSICAL], [MLDSA], [CLASSICAL], [CLASSICAL], "", "successful"),
                ([MLDSA, CLASSICAL_ZSK], [], [MLDSA], [CLASSICAL_ZSK], "", "successful"),
                (DUAL, [], DUAL, DUAL, "", "successful"),
                (DUAL, [], DUAL, [CLASSICAL], "", "failed"),
                (DUAL, [], DUAL, [CLASSICAL], "harden-pq-downgrade: report", "successful"),
                (DUAL, [], DUAL, [CLASSICAL], 'domain-pq-exempt: "."', "successful"),
            ):
                with self.subTest(fallback=fallback, options=options, outcome=outcome):
                    zone = self.zone(signing)
                    publish(zone, signing, idle, ttl=3600)
                    self.set_ds(zone, vouched, 100)
                    self.assertEqual(self.outcomes(zone, signers, fallback, options), [outcome] * 2)

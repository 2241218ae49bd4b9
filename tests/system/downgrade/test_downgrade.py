"""harden-pq-downgrade."""

import itertools

import dns.rcode
import dns.rrset
import dns.zone

from pq5lab import records
from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec, Nsec3, Nsec5
from pq5lab.signer.keys import EXPIRED
from support.policy import (
    CHECK_ADDITIONAL,
    CLASSICAL,
    DOWNGRADE,
    DUAL,
    HARDEN_OFF,
    MLDSA,
    PolicyTestCase,
    ds_set,
    strip,
)

ALL_ALGORITHMS = "harden-algo-downgrade: yes\n"
DIGESTS = [(1,), (2,), (4,), (1, 2, 4)]
DENIALS = [
    ("none", "A", "NXDOMAIN"),
    ("www", "TXT", "NOERROR"),
    ("x.wild", "A", "NOERROR"),
    ("x.wild", "TXT", "NOERROR"),
]


def strip_type(rdtype, algorithm):
    """A hook that leaves the signatures over all other types alone."""
    unwanted = (records.to_type(rdtype), algorithm)
    return lambda x: tamper.edit_rrsigs(
        x, lambda rrsig: None if (rrsig.type_covered, rrsig.algorithm) == unwanted else rrsig
    )


class Rule(PolicyTestCase):
    def test_keys_and_answers_under_every_mix_of_digests(self):
        zones = {}
        for mix in itertools.product(DIGESTS, DIGESTS):
            ds = [(key, digest) for key, types in zip(DUAL, mix, strict=True) for digest in types]
            zones[mix] = (
                strip(self.zone(DUAL, ds=ds), "stripped"),
                strip(self.zone(DUAL, ds=ds), "@", "DNSKEY"),
            )
        for options in ("", ALL_ALGORITHMS):
            unbound = self.resolver(options)
            for mix, (data, keys) in zones.items():
                with self.subTest(options=options, digests=mix):
                    self.assertSecure(unbound.ask(data.name("www")))
                    self.assertBogus(unbound.ask(data.name("stripped")), DOWNGRADE)
                    self.assertBogus(unbound.ask(keys.name("www")), DOWNGRADE)
                    self.assertBogus(unbound.ask(keys.origin, "DNSKEY"))

    def test_the_classical_signature_suffices_with_the_option_or_the_scheme_off(self):
        zone = strip(self.zone(DUAL))
        resolvers = [self.resolver(HARDEN_OFF), self.resolver("val-algorithm: 18 off")]
        for unbound in [*resolvers, self.resolver(stock=True)]:
            self.assertSecure(unbound.ask(zone.name("www")))
            self.assertSecure(unbound.ask(zone.name("none")), "NXDOMAIN")

    def test_the_post_quantum_signature_suffices(self):
        absent, broken = strip(self.zone(DUAL), algorithm=13), self.zone(DUAL)
        broken.hook = lambda x: tamper.flip_signatures(x, 13)
        unbound = self.resolver()
        for zone in (absent, broken):
            self.assertSecure(unbound.ask(zone.name("www")))
            self.assertSecure(unbound.ask(zone.name("none")), "NXDOMAIN")
        self.assertNotIn("num.sig.fail.ecdsap256sha256", unbound.stats())
        self.assertBogus(self.resolver(ALL_ALGORITHMS).ask(absent.name("www")), "algorithm 13")

    def test_a_spoiled_signature_is_no_better_than_none(self):
        spoilers = {
            "signature crypto failed": lambda s: s.replace(signature=tamper.flipped(s.signature)),
            "wrong length": lambda s: s.replace(signature=s.signature[:-1]),
            "unknown keys": lambda s: s.replace(key_tag=s.key_tag ^ 1),
            "expired": lambda s: MLDSA.sign(zone.find("www", "A"), zone.origin, EXPIRED),
            DOWNGRADE: lambda s: s.replace(algorithm=208),
        }
        for reason, spoil in spoilers.items():
            zone = self.zone(DUAL)
            zone.hook = lambda x, spoil=spoil: (
                x.asks("www")
                and tamper.edit_rrsigs(
                    x, lambda rrsig: spoil(rrsig) if rrsig.algorithm == 18 else rrsig
                )
            )
            reply = self.resolver().ask(zone.name("www"))
            self.assertBogus(reply, f"{reason}.*algorithm 18 mldsa44, key tag")

    def test_a_key_set_without_the_post_quantum_key_is_refused(self):
        zone = self.zone([CLASSICAL], ds=[(CLASSICAL, 4), (MLDSA, 2)])
        for options in ("", ALL_ALGORITHMS):
            self.assertBogus(self.resolver(options).ask(zone.name("www")), DOWNGRADE)

    def test_a_key_set_with_a_substituted_key_is_refused(self):
        zone = self.zone([CLASSICAL, Key("mldsa44")], ds=[(CLASSICAL, 2), (MLDSA, 2)])
        self.assertBogus(self.resolver().ask(zone.name("www")), DOWNGRADE)

    def test_a_post_quantum_zsk_of_another_scheme_will_do(self):
        zone = strip(self.zone([*DUAL, Key("falcon512", flags=256)]), "www")
        self.assertSecure(self.resolver("val-algorithm-preset: pq5").ask(zone.name("www")))
        self.assertBogus(self.resolver().ask(zone.name("www")), DOWNGRADE)

    def test_a_key_that_no_usable_ds_names_changes_nothing(self):
        unnamed, unknown_digest = (
            strip(self.zone(DUAL, ds=[(CLASSICAL, 2)])),
            strip(self.zone(DUAL)),
        )
        ds = [
            CLASSICAL.ds(unknown_digest.origin),
            MLDSA.ds(unknown_digest.origin).replace(digest_type=200),
        ]
        self.tree.add(unknown_digest, ds=[dns.rrset.from_rdata(unknown_digest.origin, 300, *ds)])
        unbound = self.resolver()
        self.assertSecure(unbound.ask(unnamed.name("www")))
        self.assertSecure(unbound.ask(unknown_digest.name("www")))

    def test_the_rule_follows_the_scheme_not_the_number(self):
        zone = strip(self.zone([CLASSICAL, Key("falcon512", 200)]), algorithm=200)
        self.assertSecure(self.resolver().ask(zone.name("www")))
        self.assertSecure(self.resolver("val-algorithm: 200 ed25519").ask(zone.name("www")))
        moved = self.resolver("val-algorithm: 200 falcon512")
        self.assertBogus(moved.ask(zone.name("www")), f"{DOWNGRADE}.*algorithm 200 falcon512")

    def test_refusals_are_counted_and_logged(self):
        zone = strip(self.zone(DUAL), "stripped")
        unbound = self.resolver()
        self.assertSecure(unbound.ask(zone.name("www")))
        self.assertEqual(unbound.stats()["num.downgrade.refused"], 0)
        self.assertBogus(unbound.ask(zone.name("stripped")), f"mldsa44, key tag {MLDSA.tag}", ede=6)
        self.assertEqual(unbound.stats()["num.downgrade.refused"], 1)
        self.assertIn(DOWNGRADE, unbound.log())


class DenialsAndDelegations(PolicyTestCase):
    def kinds(self):
        """The record type, keys and denial method, and the post-quantum algorithm's number."""
        aliases = [Key(number=181), Key("mldsa44", 183)]
        yield "NSEC", DUAL, Nsec(), 18
        yield "NSEC3", DUAL, Nsec3(), 18
        yield "NSEC5", aliases, Nsec5(), 183

    def resolvers(self):
        return self.resolver("val-nsec5: yes"), self.resolver(f"val-nsec5: yes\n{HARDEN_OFF}")

    def test_denial_records(self):
        for rdtype, keys, denial, number in self.kinds():
            honest, stripped = self.zone(keys, denial), self.zone(keys, denial)
            stripped.hook = strip_type(rdtype, number)
            hardened, lax = self.resolvers()
            for name, qtype, rcode in DENIALS:
                with self.subTest(denial=rdtype, name=name, qtype=qtype):
                    self.assertSecure(hardened.ask(honest.name(name), qtype), rcode)
                    self.assertBogus(hardened.ask(stripped.name(name), qtype), DOWNGRADE)
                    self.assertSecure(lax.ask(stripped.name(name), qtype), rcode)

    def test_the_denial_of_a_ds(self):
        for rdtype, keys, denial, number in self.kinds():
            with self.subTest(denial=rdtype):
                parent = self.zone(keys, denial)
                child = self.zone([], under=parent.origin)
                self.assertUnsigned(self.resolver("val-nsec5: yes").ask(child.name("www")))
                parent.hook = strip_type(rdtype, number)
                hardened, lax = self.resolvers()
                self.assertBogus(hardened.ask(child.name("www")), DOWNGRADE)
                self.assertUnsigned(lax.ask(child.name("www")))

    def test_the_nsec5_key(self):
        _, keys, denial, number = list(self.kinds())[-1]
        zone = strip(self.zone(keys, denial), "@", "NSEC5KEY", number)
        hardened, lax = self.resolvers()
        self.assertBogus(hardened.ask(zone.name("none")))
        self.assertSecure(lax.ask(zone.name("none")), "NXDOMAIN")

    def test_a_ds_record(self):
        parent = self.zone(DUAL)
        child = self.zone([CLASSICAL], under=parent.origin)
        self.assertSecure(self.resolver().ask(child.name("www")))
        parent.hook = strip_type("DS", 18)
        hardened, lax = self.resolvers()
        self.assertBogus(hardened.ask(child.name("www")), DOWNGRADE)
        self.assertBogus(hardened.ask(child.origin, "DS"), DOWNGRADE)
        self.assertSecure(lax.ask(child.name("www")))

    def ds_after_the_child_has_signed(self, text, options):
        """Only the child's signature is valid. An answer to ANY gets it checked, and cached."""
        parent = self.zone(DUAL)
        child = self.zone([CLASSICAL], under=parent.origin)
        (rrset,) = records.parse(text, child.origin)
        rrsigs = MLDSA.sign(rrset, parent.origin, EXPIRED), CLASSICAL.sign(rrset, child.origin)
        forged = [rrset, dns.rrset.from_rdata(rrset.name, rrset.ttl, *rrsigs)]
        unbound = self.resolver(options)
        self.assertSecure(unbound.ask(child.name("www")))
        unbound.control("flush_type", str(child.origin), "DS")
        child.hook = lambda x: x.asks("@", "ANY") and x.answer([*child.get("@", "SOA"), *forged])
        parent.hook = lambda x: (
            x.asks(child.origin, "DS")
            and (x.answer(forged) if rrset.rdtype == x.qtype else x.deny("NOERROR", forged))
        )
        unbound.ask(child.origin, "ANY")
        return unbound.ask(child.origin, "DS")

    def test_a_classical_child_cannot_sign_its_own_delegation(self):
        for text in (f"@ DS 1 13 2 {'00' * 32}", "@ NSEC www NS NSEC", "@ NSEC www NSEC"):
            with self.subTest(text):
                self.assertBogus(self.ds_after_the_child_has_signed(text, HARDEN_OFF))
                self.assertBogus(self.ds_after_the_child_has_signed(text, ""))


class Caches(PolicyTestCase):
    def test_a_refusal_is_repeated_from_the_cache(self):
        zone = strip(self.zone(DUAL), "stripped")
        unbound = self.resolver()
        for _ in range(2):
            self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)
        self.assertEqual(len(self.tree.server(zone).queries(zone.name("stripped"))), 1)

    def test_data_fetched_with_cd_is_checked_before_it_gets_ad(self):
        data, keys = strip(self.zone(DUAL), "stripped"), strip(self.zone(DUAL), "@", "DNSKEY")
        unbound = self.resolver()
        self.assertInsecure(unbound.ask(data.name("stripped"), cd=True))
        self.assertBogus(unbound.ask(data.name("stripped")), DOWNGRADE)
        self.assertInsecure(unbound.ask(keys.origin, "DNSKEY", cd=True))
        self.assertBogus(unbound.ask(keys.name("www")), DOWNGRADE)

    def test_a_cached_key_set_does_not_bring_back_the_classical_key(self):
        zone = strip(self.zone(DUAL), "stripped")
        unbound = self.resolver()
        reply = unbound.ask(zone.origin, "DNSKEY")
        self.assertSecure(reply)
        self.assertEqual(len(reply.answers("DNSKEY")), 2)
        fetches = self.tree.server(zone).queries(zone.origin, "DNSKEY")
        unbound.reload("reload_keep_cache")  # keeps the RRset, and loses the key entry
        self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)
        self.assertEqual(self.tree.server(zone).queries(zone.origin, "DNSKEY"), fetches)

    def test_the_target_of_an_alias(self):
        zone = self.zone(DUAL)
        zone.hook = strip_type("A", 18)
        outside = self.zone([CLASSICAL], text=f"alias CNAME {zone.name('www')}")
        unbound = self.resolver()
        self.assertBogus(unbound.ask(zone.name("alias")), DOWNGRADE)
        self.assertBogus(unbound.ask(outside.name("alias")), DOWNGRADE)
        self.assertBogus(unbound.ask(zone.name("www")), DOWNGRADE)

    def test_additional_data_earns_no_secure_mark(self):
        zone = self.zone(DUAL, text="@ MX 1 stripped\nstripped A 192.0.2.2")

        def hook(exchange):
            if exchange.asks("@", "MX"):
                exchange.response.additional += zone.get("stripped", "A")
            strip_type("A", 18)(exchange)

        zone.hook = hook
        unbound = self.resolver(CHECK_ADDITIONAL)
        reply = unbound.ask(zone.origin, "MX")
        self.assertSecure(reply)
        self.assertEqual(reply.message.additional, [])
        self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)

    def test_no_denial_is_derived_from_a_refused_one(self):
        zone = strip(self.zone(DUAL), "none")
        unbound = self.resolver("aggressive-nsec: yes\nharden-below-nxdomain: yes")
        self.assertBogus(unbound.ask(zone.name("none")), DOWNGRADE)
        zone.add("none2 A 192.0.2.4\nbelow.none A 192.0.2.5")
        zone.hook = None
        self.assertSecure(unbound.ask(zone.name("none2")))
        self.assertNotEqual(unbound.ask(zone.name("below.none")).rcode, "NXDOMAIN")

    def test_refreshing_an_expired_answer(self):
        zone = self.zone(DUAL, text="www 1 A 192.0.2.1")
        unbound = self.resolver(
            "serve-expired: yes\nserve-expired-client-timeout: 0\nprefetch: yes"
        )
        self.assertSecure(unbound.ask(zone.name("www")))
        zone.remove("www")
        strip(zone, "www").add("www 1 A 192.0.2.66")

        def refused():
            reply = unbound.ask(zone.name("www"))
            self.assertNotIn("192.0.2.66", reply.answers())
            return unbound.stats()["num.downgrade.refused"]

        unbound.process.wait_until(refused, "refresh the answer")
        refused()


class ZoneDigests(PolicyTestCase):
    def load(self, keep_post_quantum, by_anchor, validity=None, vouched=DUAL):
        """What the resolver logs about an auth-zone's ZONEMD."""
        ds = [(key, 2) for key in vouched]
        zone = self.zone(DUAL, ds=ds, text="@ ZONEMD 1 1 1 " + "00" * 48)
        parsed = dns.zone.from_text(zone.to_text(), zone.origin, relativize=False)
        digest = dns.rrset.from_rdata(zone.origin, 300, parsed.compute_digest(1))
        parsed.delete_rdataset(zone.origin, "ZONEMD")
        parsed.delete_rdataset(zone.origin, "RRSIG", "ZONEMD")
        signed = zone.signed(digest, DUAL if keep_post_quantum else [CLASSICAL], validity)
        text = parsed.to_text(relativize=False) + "".join(f"{rrset}\n" for rrset in signed)
        anchors = str(ds_set(zone.origin, *ds)[0]).splitlines() if by_anchor else None
        options = f'auth-zone:\nname: "{zone.origin}"\nzonefile: "{self.file(text)}"\n'
        unbound = self.resolver(f"verbosity: 4\n{options}zonemd-check: yes", anchors)
        unbound.process.wait_for_log("ZONEMD verification ")
        return unbound.log()

    def test_zonemd_needs_the_post_quantum_signature(self):
        for by_anchor in (True, False):
            with self.subTest(by_anchor=by_anchor):
                self.assertIn("ZONEMD verification successful", self.load(True, by_anchor))
                self.assertRegex(self.load(False, by_anchor), "verify failed for ZONEMD RRset")

    def test_a_post_quantum_key_that_nothing_vouches_for_changes_nothing(self):
        for by_anchor in (True, False):
            with self.subTest(by_anchor=by_anchor):
                log = self.load(False, by_anchor, vouched=[CLASSICAL])
                self.assertIn("ZONEMD verification successful", log)

    def test_the_log_names_the_key_whose_signature_fails(self):
        named = rf"signature expired \(algorithm 18 mldsa44, key tag {MLDSA.tag}\) \S+ ZONEMD"
        self.assertRegex(self.load(True, by_anchor=True, validity=EXPIRED), named)

"""harden-pq-downgrade against the parent of a trust anchor."""

import dns.rcode
import dns.rrset
import dns.zone

from pq5lab import records
from pq5lab.server import tamper
from pq5lab.signer import Zone
from pq5lab.signer.keys import EXPIRED
from support import anchor_for
from support.policy import CHECK_ADDITIONAL, CLASSICAL, HARDEN_OFF, MLDSA, PolicyTestCase


class Islands(PolicyTestCase):
    """A post-quantum trust anchor below a classical parent, whose key is assumed broken."""

    def island(self):
        parent = self.zone([CLASSICAL])
        island = self.zone([MLDSA], under=parent.origin)
        return parent, island, anchor_for(island)

    def test_the_parent_cannot_deny_it(self):
        parent, island, anchor = self.island()
        self.tree.add(Zone(parent.origin, keys=parent.keys))
        self.assertSecure(self.resolver(anchor + HARDEN_OFF).ask(island.name("www")), "NXDOMAIN")
        self.assertEqual(self.resolver(anchor).ask(island.name("www")).rcode, "SERVFAIL")

    def test_the_parent_cannot_plant_data_in_the_cache(self):
        parent, island, anchor = self.island()
        forged = records.parse("www A 192.0.2.66", island.origin)[0]
        parent.add(f"@ MX 1 {forged.name}")
        parent.hook = lambda x: (
            x.asks("@", "MX") and x.response.additional.extend(parent.signed(forged))
        )
        island.hook = lambda x: (
            x.asks("www", "A")
            and x.answer(
                [forged, dns.rrset.from_rdata(forged.name, 300, *island.get("www", "A")[1])]
            )
        )
        lax = self.resolver(anchor + CHECK_ADDITIONAL + HARDEN_OFF)
        self.assertIn(forged, lax.ask(parent.origin, "MX").message.additional)
        unbound = self.resolver(anchor + CHECK_ADDITIONAL)
        reply = unbound.ask(parent.origin, "MX")
        self.assertSecure(reply)
        self.assertEqual(reply.message.additional, [])
        self.assertEqual(unbound.stats()["num.downgrade.refused"], 1)
        self.assertBogus(unbound.ask(forged.name))

    def ask_after_a_ds_without_signer(self, parent, island, options):
        """The validator then walks down to the DS's own name, and caches the keys it finds."""
        signers = iter([island.origin])

        def hook(exchange):
            if exchange.asks(island.origin, "DS"):
                signer = next(signers, parent.origin)
                tamper.edit_rrsigs(exchange, lambda rrsig: rrsig.replace(signer=signer))

        parent.hook = hook
        unbound = self.resolver(f"{options}val-max-restart: 5")
        unbound.ask(island.origin, "DS")
        return unbound.ask(island.name("www"))

    def test_the_parent_cannot_supply_its_keys_or_call_it_unsigned(self):
        for keys, lax_verdict in (([CLASSICAL], "secure"), ([], "insecure")):
            with self.subTest(lax_verdict):
                parent, island, anchor = self.island()
                self.tree.add(Zone(island.origin, "www A 192.0.2.66", keys))
                lax = self.ask_after_a_ds_without_signer(parent, island, anchor + HARDEN_OFF)
                self.assertEqual((lax.verdict, lax.answers()), (lax_verdict, ["192.0.2.66"]))
                self.assertBogus(self.ask_after_a_ds_without_signer(parent, island, anchor))

    def test_a_dname_above_it_vouches_for_no_cname_inside(self):
        parent = self.zone([CLASSICAL])
        island = self.zone([MLDSA], under=parent.name("mid"))
        www = island.name("www")
        target = f"{www.relativize(parent.name('mid'))}.wild"
        dname, cname = records.parse(f"mid DNAME wild\n{www} CNAME {target}", parent.origin)
        forged = [cname, dns.rrset.from_rdata(www, 300, MLDSA.sign(cname, island.origin, EXPIRED))]
        parent.add(f"entry CNAME {www}")
        parent.hook = lambda x: x.asks(www, "A") and x.answer([*parent.signed(dname), *forged])
        island.hook = lambda x: x.asks("www") and x.answer(forged)

        def ask_after_the_dname(options):
            unbound = self.resolver(anchor_for(island) + options)
            self.assertSecure(unbound.ask(island.origin, "SOA"))
            unbound.control("flush_type", str(island.origin), "NS")
            unbound.ask(parent.name("entry"))
            unbound.control("flush_type", str(dname.name), "DNAME")
            return unbound.ask(www, "CNAME")

        self.assertSecure(ask_after_the_dname(f"{HARDEN_OFF}qname-minimisation: no"))
        self.assertBogus(ask_after_the_dname("qname-minimisation: no"))

    def www_after_the_parent_has_signed(self, text, rcode, options):
        """The parent's NSEC gets checked and cached, and then comes back as the island's."""
        parent, island, anchor = self.island()
        (nsec,) = records.parse(text.format(island.origin), parent.origin)
        rrsigs = MLDSA.sign(nsec, island.origin, EXPIRED), CLASSICAL.sign(nsec, parent.origin)
        forged = [nsec, dns.rrset.from_rdata(nsec.name, nsec.ttl, *rrsigs)]
        unbound = self.resolver(f"{anchor}{options}qname-minimisation: no\naggressive-nsec: no")
        soa = island.get("@", "SOA")

        def hook(exchange):
            if exchange.asks("www"):
                exchange.response.authority += forged
            elif exchange.asks(island.name("www")):
                exchange.answer([], [*soa, *forged])
                exchange.response.set_rcode(dns.rcode.from_text(rcode))

        parent.hook = hook
        unbound.ask(parent.name("www"))
        return unbound.ask(island.name("www"))

    def test_an_nsec_of_the_parent_denies_nothing_inside(self):
        for text, rcode, lax_verdict in (
            ("@ NSEC zzz NS SOA RRSIG NSEC", "NXDOMAIN", "secure"),
            ("{0} NSEC zzz.{0} RRSIG NSEC", "NXDOMAIN", "secure"),
            ("{0} NSEC below.www.{0} NS RRSIG NSEC", "NOERROR", "insecure"),
        ):
            with self.subTest(text):
                lax = self.www_after_the_parent_has_signed(text, rcode, HARDEN_OFF)
                self.assertEqual((lax.verdict, lax.rcode, lax.answers()), (lax_verdict, rcode, []))
                self.assertBogus(self.www_after_the_parent_has_signed(text, rcode, ""))

    def test_the_parent_still_speaks_for_the_cut(self):
        _, island, anchor = self.island()
        unbound = self.resolver(anchor)
        self.assertSecure(unbound.ask(island.origin, "DS"))
        self.assertSecure(unbound.ask(island.name("www")))

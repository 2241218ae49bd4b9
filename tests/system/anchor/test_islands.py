"""A trust anchor below a parent whose key the attacker has."""

import dns.rcode

from pq5lab import records
from pq5lab.server.hierarchy import World
from pq5lab.server.server import Server
from pq5lab.signer import Key, Nsec3, Zone
from support import anchor_for
from support.forging import signed_by, with_ttl
from support.policy import CHECK_ADDITIONAL, CLASSICAL, HARDEN_OFF, MLDSA, RECORDS, PolicyTestCase

FORGED = "www A 192.0.2.66"


def spoil_the_first_ds(parent, child, rcode=dns.rcode.NOERROR):
    """With a reply that names no signer, and does not stay in the cache."""

    def hook(exchange):
        if exchange.asks(child.origin, "DS"):
            exchange.answer([], with_ttl(parent.get("@", "SOA"), 0))
            exchange.response.set_rcode(rcode)
            parent.hook = None

    parent.hook = hook


class ClassicalIsland(PolicyTestCase):
    keys = (CLASSICAL,)
    options = ""
    parent_may_deny_it = True

    def setUp(self):
        self.parent = self.zone([CLASSICAL])
        # On one server, so that no referral narrows what the resolver takes from it.
        island = Zone(self.parent.name("corp.mid"), RECORDS, self.keys)
        self.island = self.tree.add(island, self.tree.server(self.parent))
        self.www = self.island.name("www")

    def anchored(self, options=""):
        return self.resolver(
            f"{anchor_for(self.island)}{self.options}qname-minimisation: no\n{options}"
        )

    def respond(self, name, rdtype, answer, authority=(), rcode="NOERROR"):
        """For either zone, on top of the earlier forgeries."""
        earlier = self.parent.hook

        def hook(exchange):
            if exchange.asks(name, rdtype):
                exchange.answer(answer, authority)
                exchange.response.set_rcode(dns.rcode.from_text(rcode))
            elif earlier:
                earlier(exchange)

        self.parent.hook = self.island.hook = hook

    def deny_everything(self, name):
        empty = Zone(self.parent.origin, keys=self.parent.keys)
        self.respond(name, "A", [], empty.get("@", "SOA") + empty.chain().records(), "NXDOMAIN")

    def have_verified(self, unbound, rrsets):
        """The parent's key gets to verify them, and then the message fails."""
        unsigned = records.parse("junk MX 0 .", self.parent.origin)
        self.respond(self.parent.origin, "TXT", [], [*rrsets, *unsigned])
        self.assertBogus(unbound.ask(self.parent.origin, "TXT"))

    def test_the_parent_still_speaks_for_the_cut(self):
        unbound = self.anchored()
        self.assertSecure(unbound.ask(self.island.origin, "DS"))
        self.assertSecure(unbound.ask(self.www))

    def test_the_parent_denies_its_name_only_if_the_anchor_is_not_protected(self):
        self.deny_everything(self.www)
        reply = self.anchored().ask(self.www)
        if self.parent_may_deny_it:
            self.assertSecure(reply, "NXDOMAIN")
        else:
            self.assertBogus(reply, "denied from above")

    def test_a_cached_denial_of_an_ancestor_is_judged_again(self):
        unbound = self.anchored("qname-minimisation: yes\nval-max-restart: 1")
        self.deny_everything(self.parent.name("mid"))
        self.assertSecure(unbound.ask(self.parent.name("mid")), "NXDOMAIN")
        reply = unbound.ask(self.www)
        if self.parent_may_deny_it:
            self.assertSecure(reply, "NXDOMAIN")
        else:
            self.assertBogus(reply)

    def test_a_cached_denial_does_not_follow_an_alias_into_it(self):
        entry = self.parent.name("entry")
        self.parent.add("entry CNAME gone")
        unbound = self.anchored("val-max-restart: 1\naggressive-nsec: no")
        self.assertSecure(unbound.ask(entry), "NXDOMAIN")
        # A failure at the old target makes the resolver fetch the alias again.
        no_proof = self.parent.get("@", "SOA") + self.parent.chain().evidence("www")
        self.respond(self.parent.name("gone"), "TXT", [], no_proof)
        self.respond(entry, "TXT", signed_by(self.parent, f"entry CNAME {self.www}"))
        self.assertSecure(unbound.ask(entry, "TXT"))
        reply = unbound.ask(entry)
        self.assertSecure(reply)
        self.assertEqual(reply.answers(), ["192.0.2.1"])

    def test_the_parent_denies_nothing_inside(self):
        soa = self.parent.get("@", "SOA")
        for text in (
            f"{self.island.origin} NSEC zzz.{self.island.origin} RRSIG NSEC",
            f"{self.www} NSEC zzz TXT RRSIG NSEC",
            f"mid NSEC {self.www} TXT RRSIG NSEC",
        ):
            with self.subTest(text):
                self.respond(self.www, "A", [], soa + signed_by(self.parent, text), "NXDOMAIN")
                self.assertBogus(self.anchored().ask(self.www))

    def test_an_nsec_that_the_parent_has_verified_is_not_the_islands(self):
        soa = self.island.get("@", "SOA")
        for text, rcode in (
            ("@ NSEC zzz NS SOA RRSIG NSEC", "NXDOMAIN"),
            (f"{self.island.origin} NSEC zzz.{self.island.origin} RRSIG NSEC", "NXDOMAIN"),
            (f"{self.island.origin} NSEC below.{self.www} NS RRSIG NSEC", "NOERROR"),
        ):
            with self.subTest(text):
                forged = signed_by(self.parent, text, posing_as=self.island)
                unbound = self.anchored("aggressive-nsec: no")
                self.have_verified(unbound, self.parent.chain().evidence("www") + forged)
                self.respond(self.www, "A", [], soa + forged, rcode)
                self.assertBogus(unbound.ask(self.www))

    def test_nor_does_it_show_an_unsigned_zone_inside(self):
        text = f"* NSEC zzz A\n*.a NSEC x.{self.www} NS\nb NSEC zzz A"
        forged = signed_by(self.parent, text)
        unbound = self.anchored()
        self.have_verified(unbound, forged)
        self.respond(self.www, "DS", [], self.parent.get("@", "SOA") + forged)
        self.respond(self.www, "A", records.parse(FORGED, self.island.origin))
        self.assertBogus(unbound.ask(self.www))

    def test_the_parent_plants_no_data_in_the_cache(self):
        forged = signed_by(self.parent, f"{self.www} A 192.0.2.66")
        self.parent.add(f"@ MX 1 {self.www}")
        self.parent.hook = lambda x: x.asks("@", "MX") and x.response.additional.extend(forged)
        unbound = self.anchored(CHECK_ADDITIONAL)
        self.assertSecure(unbound.ask(self.www))
        reply = unbound.ask(self.parent.origin, "MX")
        self.assertSecure(reply)
        self.assertEqual(reply.message.additional, [])
        self.assertEqual(unbound.ask(self.www).answers(), ["192.0.2.1"])

    def test_the_parent_does_not_sign_the_target_of_its_alias(self):
        self.parent.add(f"entry CNAME {self.www}")
        self.respond(self.www, "A", signed_by(self.parent, f"{self.www} A 192.0.2.66", self.island))
        unbound = self.anchored()
        self.assertBogus(unbound.ask(self.parent.name("entry")), "above its trust anchor")
        self.assertBogus(unbound.ask(self.www))

    def test_a_dname_above_it_vouches_for_no_cname_inside(self):
        target = f"{self.www.relativize(self.parent.name('mid'))}.wild"
        cname = signed_by(self.parent, f"{self.www} CNAME {target}", posing_as=self.island)
        self.parent.add(f"entry CNAME {self.www}")
        self.respond(self.www, "A", signed_by(self.parent, "mid DNAME wild") + cname)
        self.respond(self.www, "CNAME", cname)
        unbound = self.anchored()
        self.assertBogus(unbound.ask(self.parent.name("entry")))
        unbound.control("flush_type", str(self.parent.name("mid")), "DNAME")
        self.assertBogus(unbound.ask(self.www, "CNAME"))

    def test_a_ds_without_a_signer_does_not_replace_its_keys(self):
        """The validator would walk down to the DS's own name, and cache the keys that it finds."""
        anchor = anchor_for(self.island) + self.options
        for keys in ([], [Key()]):
            with self.subTest(keys=len(keys)):
                zone = self.tree.add(Zone(self.island.origin, FORGED, keys))
                spoil_the_first_ds(self.parent, zone)
                unbound = self.resolver(f"{anchor}qname-minimisation: no")
                self.assertBogus(unbound.ask(zone.origin, "DS"), "no signatures")
                self.assertBogus(unbound.ask(self.www))

    def test_the_public_chain_may_run_through_its_names(self):
        public = self.zone([CLASSICAL], text="vpn.dual A 192.0.2.1\nwww A 192.0.2.2")
        inner = Zone(public.name("dual"), "vpn A 192.0.2.3", self.keys)
        inner.hook = lambda x: x.asks("vpn", "NSEC") and x.answer(inner.chain().evidence("vpn"))
        stub = f'stub-zone:\nname: "{inner.origin}"\nstub-addr: {Server(self.lab, inner).endpoint}'
        unbound = self.resolver(f"{anchor_for(inner)}{self.options}{stub}")
        for _ in range(2):
            self.assertSecure(unbound.ask(inner.name("vpn"), "NSEC"))
            self.assertSecure(unbound.ask(public.name("dual-gone")), "NXDOMAIN")
            self.assertSecure(unbound.ask(public.name("dual-lost")), "NXDOMAIN")
            self.assertSecure(unbound.ask(inner.name("vpn"), "TXT"))
        (link,) = unbound.ask(inner.name("vpn"), "NSEC").answers("NSEC")
        self.assertTrue(link.startswith(f"{inner.origin} "), link)
        dump = unbound.control("dump_cache").splitlines()
        owned = [line.split() for line in dump if line.startswith(f"{inner.name('vpn')}\t")]
        self.assertEqual([words[4] for words in owned if words[3] == "NSEC"], [str(inner.origin)])


class PostQuantumIsland(ClassicalIsland):
    keys = (MLDSA,)
    parent_may_deny_it = False

    def test_a_classical_anchor_inside_does_not_let_the_parent_deny_it(self):
        inner = self.zone([CLASSICAL], under=self.island.origin)
        self.deny_everything(inner.origin)
        self.assertBogus(self.anchored(anchor_for(inner)).ask(inner.origin), "denied from above")


class WithoutTheDowngradeRule(ClassicalIsland):
    keys = (MLDSA,)
    options = HARDEN_OFF


class Delegations(PolicyTestCase):
    """No trust anchor: the attacker has a child's key, or none."""

    def test_an_unsigned_denial_of_an_unsigned_childs_ds_is_not_insecure(self):
        parent = self.zone([CLASSICAL])
        child = self.zone([], under=parent.origin)
        spoil_the_first_ds(parent, child, dns.rcode.NXDOMAIN)
        unbound = self.resolver("qname-minimisation: no")
        self.assertBogus(unbound.ask(child.origin, "DS"), "no signatures")

    def test_what_a_child_has_verified_is_not_the_parents(self):
        parent = self.zone([CLASSICAL], Nsec3())
        child = self.zone([CLASSICAL], under=parent.origin)
        forged = signed_by(child, "@ NSEC www A RRSIG NSEC", posing_as=parent)
        child.hook = lambda x: x.asks("www") and x.response.authority.extend(forged)
        parent.hook = lambda x: x.asks(child.origin, "DS") and x.deny("NOERROR", forged)
        unbound = self.resolver(HARDEN_OFF)
        self.assertSecure(unbound.ask(child.name("www")))
        unbound.control("flush_type", str(child.origin), "DS")
        self.assertBogus(unbound.ask(child.origin, "DS"))

    def test_an_unsigned_dname_does_not_ride_on_a_cname(self):
        zone = self.zone([CLASSICAL], text="www.a CNAME www.b\nwww.b A 192.0.2.1")
        (dname,) = records.parse("a DNAME b", zone.origin)
        zone.hook = lambda x: x.asks("www.a") and x.response.answer.insert(0, dname)
        self.assertBogus(self.resolver("qname-minimisation: no").ask(zone.name("www.a")))


class AnyAtAnApex(PolicyTestCase):
    """A forwarder's cache holds both sides of the cut."""

    def ask(self, child, answer, options=""):
        def forward(x):
            zone = self.tree.zone_of(x.qname.parent() if x.asks(rdtype="DS") else x.qname)
            x.response = self.tree.server(zone).exchange(x.query).response
            if x.asks(child.origin, "ANY"):
                x.answer(answer)

        forwarder = Server(self.lab)
        forwarder.hook = forward
        world = World(forwarder.endpoint, self.tree.world().anchors)
        clause = f'forward-zone:\nname: "."\nforward-addr: {forwarder.endpoint}'
        unbound = self.start_unbound(options + (clause if self.lab.isolated else ""), world=world)
        self.addCleanup(unbound.stop)
        return unbound.ask(child.origin, "ANY")

    def test_both_sides_in_either_order(self):
        for keys in ([CLASSICAL], [MLDSA]):
            parent = self.zone([CLASSICAL])
            child = self.zone(keys, under=parent.origin, text="@ TXT child")
            txt, ds = child.get("@", "TXT"), parent.get(child.origin, "DS")
            nsec = parent.chain().evidence(child.origin)
            for answer in (txt + ds, ds + txt, nsec + txt + ds):
                reply = self.ask(child, answer)
                self.assertSecure(reply)
                self.assertCountEqual(reply.message.answer, answer)

    def test_a_forged_ds_is_bogus(self):
        parent = self.zone([CLASSICAL])
        child = self.zone([CLASSICAL], under=parent.origin, text="@ TXT child")
        forged = records.parse(f"@ DS 1 13 2 {'00' * 32}", child.origin)
        answer = [*child.get("@", "TXT"), *forged, parent.get(child.origin, "DS")[1]]
        self.assertBogus(self.ask(child, answer), "signature")

    def test_a_ds_that_no_known_key_can_check_is_left_out(self):
        parent = self.zone([CLASSICAL])
        child = self.zone([MLDSA], under=parent.origin, text="@ TXT child")
        txt = child.get("@", "TXT")
        reply = self.ask(child, parent.get(child.origin, "DS") + txt, anchor_for(child))
        self.assertSecure(reply)
        self.assertEqual(reply.message.answer, txt)

"""The resolver's side of SK-DNSSEC, against pq5-serve and a peer that tampers."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import dns.flags
import dns.message
import dns.rcode
import dns.rrset

from pq5lab.programs import process, sk
from pq5lab.programs.zonetools import Signing
from pq5lab.signer import Zone
from support.sk import Credential, Level, SkTestCase, option_of, without_option

GENUINE, FORGED = bytes([192, 0, 2, 1]), bytes([192, 0, 2, 66])
LARGE = "\n".join(f"large TXT {i}{'x' * 200}" for i in range(12))


def forged_answer(trip):
    response = dns.message.make_response(trip.query)
    response.flags |= dns.flags.AA
    response.answer.append(dns.rrset.from_text(trip.name, 300, "IN", "A", "192.0.2.66"))
    return response


class Chain(SkTestCase):
    """top. delegates mid.top., which delegates low, sibling and, without a key, plain."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.low = Level(cls.lab, "low.mid.top.", LARGE, options=["--sk-require", "--arrf"])
        cls.sibling = Level(cls.lab, "sibling.mid.top.")
        cls.plain = Level(cls.lab, "plain.mid.top.", keyed=False)
        cls.mid = Level(cls.lab, "mid.top.", children=[cls.low, cls.sibling, cls.plain])
        cls.top = Level(cls.lab, "top.", children=[cls.mid])

    def warm_resolver(self, options=""):
        unbound = self.resolver(self.top, options)
        self.assertResolves(unbound, self.low.fresh_name())
        return unbound

    def test_three_levels_are_followed_and_tickets_are_cached(self):
        for options in ("qname-minimisation: no", "use-caps-for-id: yes", "tcp-upstream: yes"):
            with self.subTest(options):
                unbound = self.warm_resolver(options)
                referrals = len(self.mid.box.trips)
                self.assertResolves(unbound, self.low.fresh_name())
                self.assertInsecure(unbound.ask("none.low.mid.top."), "NXDOMAIN")
                self.assertEqual(unbound.ask("www.low.mid.top.", "MX").rcode, "NOERROR")
                self.assertEqual(len(self.mid.box.trips), referrals)
                stats = unbound.stats()
                self.assertEqual(stats["num.sk.tickets"], 2)
                self.assertGreaterEqual(stats["num.sk.authenticated"], 6)
                self.assertEqual(stats.get("num.sk.dropped", 0), 0)
                self.assertGreater(stats["mem.cache.sk_tickets"], 0)

    def test_the_timing_record_shows_what_was_authenticated(self):
        log = self.lab.folder("timing") / "log"
        unbound = self.resolver(self.top, f'val-timing-log: "{log}"\nqname-minimisation: no')
        for name in ("www.low.mid.top.", "www.plain.mid.top."):
            self.assertResolves(unbound, name)
        self.assertEqual(unbound.stats()["num.sk.chain_ends"], 1)
        unbound.stop()
        records = {r["qname"]: r for r in map(json.loads, log.read_text().splitlines())}
        for name, expected in [("www.low.mid.top.", (3, True)), ("www.plain.mid.top.", (1, False))]:
            record = records[name]
            self.assertEqual((record["sk_replies"], record["sk_authenticated"]), expected)
            self.assertEqual(record["verdict"], "insecure")
        self.assertFalse(option_of(self.plain.box.trips[-1].query))

    def test_large_answers_come_by_tcp_or_arrf(self):
        for options, counter in [("", "num.transport.tcp"), ("arrf: yes", "num.transport.arrf")]:
            unbound = self.warm_resolver(options)
            self.assertEqual(len(unbound.ask("large.low.mid.top.", "TXT").answers("TXT")), 12)
            self.assertEqual(unbound.stats()[counter], 1)

    def test_altered_stripped_and_replayed_replies_are_dropped(self):
        unbound = self.warm_resolver("qname-minimisation: no")
        self.tamper(self.low, lambda trip: trip.fetch())
        self.assertResolves(unbound, replayed := self.low.fresh_name())
        old = self.low.box.seen(replayed)[-1].replies[0]
        unbound.control("flush", replayed)
        for name, reason, rule in [
            (None, "bad MAC", lambda trip: trip.fetch().replace(GENUINE, FORGED)),
            (None, "bad MAC", lambda trip: trip.fetch() + b"\0"),
            (None, "no MAC", lambda trip: without_option(trip.fetch()).to_wire()),
            (replayed, "bad MAC", lambda trip: trip.wire[:2] + old[2:]),
        ]:
            self.tamper(self.low, rule)
            self.assertDropped(unbound, name or self.low.fresh_name(), reason)
        self.assertGreaterEqual(unbound.stats()["num.sk.dropped"], 4)

    def test_one_forgery_costs_only_a_retry(self):
        unbound = self.warm_resolver()
        rules = [lambda trip: forged_answer(trip).to_wire()]
        self.tamper(self.low, lambda trip: rules.pop()(trip) if rules else trip.fetch())
        self.assertResolves(unbound, self.low.fresh_name())
        self.assertEqual(unbound.stats()["num.sk.dropped"], 1)

    def test_no_query_goes_without_edns(self):
        def formerr(trip):
            response = dns.message.make_response(trip.query)
            response.use_edns(False)
            response.set_rcode(dns.rcode.FORMERR)
            return response.to_wire()

        for options in ("", "arrf: yes", "tcp-upstream: yes"):
            unbound = self.warm_resolver(options)
            before = len(self.low.box.trips)
            with self.subTest(options), self.replacing_every_reply(self.low, formerr):
                self.assertDropped(unbound, self.low.fresh_name(), "no MAC")
                self.assertTrue(all(option_of(t.query) for t in self.low.box.trips[before:]))

    def test_a_forged_truncation_leads_to_tcp_where_the_mac_is_still_needed(self):
        def rule(trip):
            response = forged_answer(trip)
            response.flags |= dns.flags.TC if trip.transport == "udp" else 0
            return response.to_wire()

        unbound = self.warm_resolver()
        with self.replacing_every_reply(self.low, rule):
            self.assertDropped(unbound, name := self.low.fresh_name(), "no MAC")
        self.assertTrue(self.low.box.seen(name, "tcp"))

    def test_only_the_zones_own_key_will_do(self):
        unbound = self.warm_resolver()

        def sealed_under(master):
            return lambda t: Credential.shown_in(t.query, master).seal(t.query, forged_answer(t))

        self.tamper(self.low, sealed_under(self.sibling.master))
        self.assertDropped(unbound, self.low.fresh_name(), "bad MAC")
        self.tamper(self.low, sealed_under(self.low.master))
        self.assertEqual(unbound.ask(self.low.fresh_name()).answers(), ["192.0.2.66"])

    def test_a_referral_must_keep_the_childs_own_ticket(self):
        def granting(grant):
            def rule(trip):
                shown = Credential.shown_in(trip.query, self.mid.master)
                return shown.seal(trip.query, without_option(trip.fetch()), grant)

            return rule

        def without_grant(trip):
            wire = trip.fetch()
            response = without_option(wire)
            return (
                Credential.issue(self.sibling.master).seal(trip.query, response)[:-32] + wire[-32:]
            )

        unbound = self.resolver(self.top)
        for reason, rule in [
            ("bad ticket", granting(Credential.issue(self.sibling.master))),
            ("bad ticket", granting(Credential.issue(self.low.master, 7200))),
            ("bad MAC", without_grant),
        ]:
            self.tamper(self.mid, rule)
            self.assertDropped(unbound, self.low.fresh_name(), reason)
        self.tamper(self.mid, granting(Credential.issue(self.low.master, -1)))
        self.assertEqual(unbound.ask(self.low.fresh_name()).rcode, "SERVFAIL")
        self.tamper(self.mid, granting(Credential.issue(self.low.master)))
        self.assertResolves(unbound, self.low.fresh_name())

    def test_a_cached_delegation_without_its_ticket_goes_back_to_the_parent(self):
        unbound = self.warm_resolver()
        unbound.reload("reload_keep_cache")
        self.assertIn(self.low.at.host, unbound.control("lookup", "www.low.mid.top."))
        before = len(self.top.box.trips)
        self.assertResolves(unbound, self.low.fresh_name())
        self.assertGreater(len(self.top.box.trips), before)
        self.assertGreaterEqual(unbound.stats()["num.sk.to_parent"], 2)

    def test_what_was_cached_before_the_ticket_is_flushed(self):
        self.tree.delegate("top.", self.top.at)
        unbound = self.start_unbound()
        self.tamper(self.top, lambda trip: forged_answer(trip).to_wire())
        self.assertEqual(unbound.ask("www.top.").answers(), ["192.0.2.66"])
        unbound.configure(sk.resolver_option("top.", sk.ticket(self.top.master)))
        unbound.reload("reload_keep_cache")
        self.assertDropped(unbound, "www.top.", "no MAC")

    def test_servers_above_the_zone_can_neither_answer_for_it_nor_deny_it(self):
        address = dns.rrset.from_text("www.top.", 300, "IN", "A", "192.0.2.66")
        cut = dns.rrset.from_text("www.top.", 300, "IN", "NS", "ns.")

        def refer_too_far(exchange):
            exchange.answer([], [cut])
            exchange.response.flags &= ~dns.flags.AA

        unbound = self.resolver(self.top, "qname-minimisation: no")
        self.addCleanup(setattr, self.tree.root, "hook", None)
        for forge in (
            lambda x: x.answer([address]),
            lambda x: x.deny("NXDOMAIN", []),
            lambda x: x.deny("NOERROR", []),
            refer_too_far,
        ):
            self.tree.root.hook = lambda x, forge=forge: x.asks("www.top.") and forge(x)
            self.assertDropped(unbound, "www.top.", "no MAC")
            unbound.control("flush_zone", "top.")

    def test_a_denial_of_a_name_on_the_way_to_the_zone_is_dropped(self):
        guarded = Level(self.lab, "guarded.on.way.")
        way = self.tree.add(Zone("way.", keys=[]))
        way.hook = lambda x: x.asks("on") and x.deny("NXDOMAIN", [])
        unbound = self.resolver(guarded)
        self.assertResolves(unbound, "www.guarded.on.way.")
        self.assertGreater(unbound.stats().get("num.sk.dropped", 0), 0)

    def test_one_referral_past_the_zone_is_not_followed(self):
        def refer_too_far_once(exchange):
            self.tree.root.hook = None
            exchange.answer([], [dns.rrset.from_text("www.top.", 300, "IN", "NS", "ns.")])
            exchange.response.flags &= ~dns.flags.AA

        unbound = self.resolver(self.top, "qname-minimisation: no")
        self.addCleanup(setattr, self.tree.root, "hook", None)
        self.tree.root.hook = lambda x: x.asks("www.top.") and refer_too_far_once(x)
        self.assertResolves(unbound, "www.top.")
        self.assertEqual(unbound.stats()["num.sk.dropped"], 1)

    def test_a_dname_from_above_does_not_redirect_the_zone(self):
        guarded = Level(self.lab, "guarded.above.")
        above = self.tree.add(Zone("above.", keys=[]))
        self.tree.add(Zone("decoy.", "*.guarded A 192.0.2.66\nbait A 192.0.2.66", keys=[]))
        dname = dns.rrset.from_text("above.", 300, "IN", "DNAME", "decoy.")
        above.hook = lambda x: x.asks("bait") and x.answer([dname])
        unbound = self.resolver(guarded)
        self.assertEqual(unbound.ask("bait.above.").answers(), ["192.0.2.66"])
        self.assertResolves(unbound, "www.guarded.above.")

    def test_stubs_and_forwarders_are_no_way_round(self):
        def clause(kind, zone, level):
            return f'{kind}-zone:\nname: "{zone}"\n{kind}-addr: {level.at}\n'

        for options, name, works in [
            (clause("stub", "top.", self.top), "www.low.mid.top.", True),
            (clause("forward", "top.", self.top), "www.top.", True),
            (clause("stub", "plain.mid.top.", self.plain), "www.plain.mid.top.", False),
            (clause("forward", "plain.mid.top.", self.plain), "www.plain.mid.top.", False),
            (
                'domain-insecure: "."\n' + clause("forward", ".", self.plain),
                "www.plain.mid.top.",
                False,
            ),
        ]:
            with self.subTest(options):
                unbound = self.resolver(self.top, options)
                if works:
                    self.assertResolves(unbound, name)
                else:
                    self.assertDropped(unbound, name, "no MAC")

    def test_threads_and_lookups_that_share_questions_with_a_tiny_cache(self):
        unbound = self.resolver(self.top, "num-threads: 2\nsk-ticket-cache-size: 1")
        names = [level.fresh_name() for level in (self.low, self.sibling) for _ in range(12)]
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda name: self.assertResolves(unbound, name), names))
        self.assertEqual(unbound.stats().get("num.sk.dropped", 0), 0)


class Lifetimes(SkTestCase):
    def test_an_expired_ticket_is_renewed_and_a_reply_that_outlasts_it_is_dropped(self):
        child = Level(self.lab, "child.brief.", options=["--sk-require"])
        top = Level(self.lab, "brief.", children=[child], options=["--sk-lifetime", "4"])
        unbound = self.resolver(top, "infra-cache-min-rtt: 20000\nqname-minimisation: no")
        self.assertResolves(unbound, child.fresh_name())
        first = Credential.shown_in(child.box.trips[-1].query, child.master)
        process.wait_until(lambda: time.time() > first.expiry, "the ticket's expiry")
        self.assertResolves(unbound, child.fresh_name())
        self.assertGreater(unbound.stats()["num.sk.to_parent"], 0)

        def late_once(trip):
            child.box.rule = type(trip).relay
            shown = Credential.shown_in(trip.query, child.master)
            process.wait_until(lambda: time.time() > shown.expiry, "the ticket's expiry")
            return shown.seal(trip.query, forged_answer(trip))

        self.tamper(child, late_once)
        self.assertResolves(unbound, child.fresh_name())
        self.assertGreaterEqual(unbound.stats()["num.sk.dropped"], 1)

    def test_an_expired_first_ticket_fails_its_zone_until_it_is_replaced(self):
        top = Level(self.lab, "expired.")
        ticket = sk.ticket(top.master, "--sk-lifetime", "1")
        time.sleep(1)
        unbound = self.resolver(top, ticket=ticket)
        self.assertDropped(unbound, top.fresh_name(), "ticket has expired")
        self.assertIn("has expired", unbound.log())
        self.assertSecure(unbound.ask(".", "SOA"))
        sk.ticket(top.master).replace(ticket)
        unbound.reload("fast_reload")
        self.assertResolves(unbound, top.fresh_name())

    def test_a_master_key_is_rolled_without_an_outage(self):
        child = Level(self.lab, "child.rolled.", options=["--sk-require"])
        top = Level(self.lab, "rolled.", children=[child])
        unbound = self.resolver(top)
        self.assertResolves(unbound, child.fresh_name())
        new = sk.master_key(child.keys, child.origin)
        child.reload()
        self.assertResolves(unbound, child.fresh_name())
        top.share(new)
        top.reload()
        self.assertResolves(unbound, child.fresh_name())
        self.assertEqual(unbound.stats().get("num.sk.dropped", 0), 0)
        # Too early: the resolver's ticket is still under the old key.
        child.master.unlink()
        child.reload()
        self.assertResolves(unbound, child.fresh_name())
        self.assertEqual(unbound.stats()["num.sk.tickets"], 2)


class Dnssec(SkTestCase):
    def test_verdicts_are_those_of_dnssec_alone(self):
        top = Level(self.lab, "signed.", signing=Signing())
        self.tree.add(Zone("elsewhere.", "alias CNAME www.signed."))
        unbound = self.resolver(top)
        self.assertSecure(unbound.ask("alias.elsewhere."))
        self.assertSecure(unbound.ask("none.signed."), "NXDOMAIN")

        def altered_by_the_key_holder(trip):
            altered = without_option(trip.fetch().replace(GENUINE, FORGED))
            return Credential.shown_in(trip.query, top.master).seal(trip.query, altered)

        self.tamper(top, altered_by_the_key_holder)
        self.assertBogus(unbound.ask(top.fresh_name()), "signature")
        self.assertEqual(unbound.stats().get("num.sk.dropped", 0), 0)

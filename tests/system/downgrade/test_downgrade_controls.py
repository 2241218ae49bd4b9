"""harden-pq-downgrade: report, domain-pq-exempt, their commands, and the log."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

from pq5lab.server import tamper
from pq5lab.signer import Nsec3
from pq5lab.signer.keys import EXPIRED
from support import libunbound
from support.policy import CLASSICAL, DOWNGRADE, DUAL, MLDSA, PolicyTestCase, strip

REPORT = "harden-pq-downgrade: report\n"
REPORTED = "post-quantum downgrade reported"
QUIET = "val-log-level: 0\n"


def counts(unbound):
    stats = unbound.stats()
    return stats["num.downgrade.refused"], stats["num.downgrade.reported"]


def exempt(*names):
    return "".join(f'domain-pq-exempt: "{name}"\n' for name in names)


class Report(PolicyTestCase):
    def test_what_would_be_refused_is_secure_and_counted(self):
        spoiled, denial = self.zone(DUAL), strip(self.zone(DUAL, Nsec3()), "none")
        spoiled.hook = lambda x: x.asks("www") and tamper.flip_signatures(x, 18)
        cases = [
            (strip(self.zone(DUAL), "www"), "www", "NOERROR"),
            (strip(self.zone(DUAL), "@", "DNSKEY"), "www", "NOERROR"),
            (self.zone([CLASSICAL], ds=[(CLASSICAL, 2), (MLDSA, 2)]), "www", "NOERROR"),
            (spoiled, "www", "NOERROR"),
            (denial, "none", "NXDOMAIN"),
        ]
        unbound = self.resolver(REPORT + QUIET)
        for zone, name, rcode in cases:
            before = counts(unbound)[1]
            self.assertSecure(unbound.ask(zone.name(name)), rcode)
            self.assertGreater(counts(unbound)[1], before)
            self.assertIn(f"{REPORTED}: zone {zone.origin}", unbound.log())
        self.assertEqual(counts(unbound)[0], 0)
        self.assertNotIn(DOWNGRADE, unbound.log())

    def test_nothing_else_is_reported(self):
        broken, excused = self.zone(DUAL), strip(self.zone(DUAL))
        broken.hook = lambda x: x.asks("www") and tamper.flip_signatures(x)
        honest = [self.zone(keys) for keys in (DUAL, [MLDSA], [CLASSICAL])]
        honest += [strip(self.zone(DUAL, ds=[(CLASSICAL, 2)])), excused]
        unbound = self.resolver(REPORT + exempt(excused.origin))
        for zone in honest:
            self.assertSecure(unbound.ask(zone.name("www")))
        self.assertBogus(unbound.ask(broken.name("www")), "crypto failed")
        self.assertEqual(counts(unbound), (0, 0))
        self.assertNotIn("downgrade", unbound.log())

    def test_a_spoiled_post_quantum_signature_costs_no_attempts(self):
        zone = self.zone(DUAL, Nsec3())
        zone.hook = lambda x: tamper.flip_signatures(x, 18)
        self.assertSecure(self.resolver(REPORT).ask(zone.name("a.b.none")), "NXDOMAIN")


class Log(PolicyTestCase):
    def test_a_refusal_is_logged_by_default_and_not_for_each_name(self):
        busy, other = strip(self.zone(DUAL), rdtype="A"), strip(self.zone(DUAL), "www")
        unbound = self.resolver(QUIET + "verbosity: 0")
        for number in range(30):
            self.assertBogus(unbound.ask(busy.name(f"n{number}.wild")))
        self.assertBogus(unbound.ask(other.name("www")))
        self.assertLess(unbound.log().count(f"{DOWNGRADE}: zone {busy.origin}"), 5)
        named = f"{DOWNGRADE}: zone {other.origin}: {other.name('www')} A: .*key tag {MLDSA.tag}"
        self.assertRegex(unbound.log(), named)

    def test_many_zones_do_not_fill_the_log(self):
        zones = [strip(self.zone(DUAL)) for _ in range(25)]
        unbound = self.resolver(QUIET)
        for zone in zones:
            self.assertBogus(unbound.ask(zone.name("www")))
        self.assertEqual(counts(unbound), (25, 0))
        self.assertIn(unbound.log().count(DOWNGRADE), range(5, 21))

    def test_a_zone_that_is_broken_anyway_is_no_downgrade(self):
        def spoil(zone, rdtype, hook):
            zone.hook = lambda x: x.asks(rdtype=rdtype) and hook(x, zone)
            return zone

        def expire(exchange, zone):
            exchange.answer(zone.signed(exchange.response.answer[0], validity=EXPIRED))

        def expire_and_strip(exchange, zone):
            expire(exchange, zone)
            tamper.strip_signatures(exchange, 18)

        for options in ("", "harden-algo-downgrade: yes"):
            unbound = self.resolver(options)
            for rdtype in ("A", "DNSKEY"):
                reply = unbound.ask(spoil(self.zone(DUAL), rdtype, expire).name("www"))
                self.assertBogus(reply, "signature expired", ede=7)
                for hook in (expire_and_strip, lambda x, _: tamper.flip_signatures(x)):
                    self.assertBogus(unbound.ask(spoil(self.zone(DUAL), rdtype, hook).name("www")))
            self.assertEqual(counts(unbound), (0, 0))
            self.assertNotIn("downgrade", unbound.log())


class Exemptions(PolicyTestCase):
    def family(self):
        """An honest parent, a stripped zone, a stripped zone below that, and a stripped sibling."""
        parent = self.zone(DUAL)
        zone, sibling = (strip(self.zone(DUAL, under=parent.origin)) for _ in range(2))
        return parent, zone, strip(self.zone(DUAL, under=zone.origin)), sibling

    def test_a_zone_and_those_below_it_keep_ordinary_validation(self):
        _, zone, below, sibling = self.family()
        unbound = self.resolver(exempt(zone.origin.to_text(True).upper(), f"www.{sibling.origin}"))
        for each in (zone, below):
            self.assertSecure(unbound.ask(each.name("www")))
            self.assertSecure(unbound.ask(each.name("none")), "NXDOMAIN")
        self.assertEqual(counts(unbound), (0, 0))
        self.assertBogus(unbound.ask(sibling.name("www")), DOWNGRADE)
        zone.hook = tamper.flip_signatures
        self.assertBogus(unbound.ask(zone.name("stripped")), "crypto failed")

    def test_the_ds_set_of_an_exempt_zone_is_still_its_parents(self):
        parent, zone, *_ = self.family()
        parent.hook = lambda x: not x.asks(rdtype="DNSKEY") and tamper.strip_signatures(x, 18)
        self.assertBogus(self.resolver(exempt(zone.origin)).ask(zone.name("www")), DOWNGRADE)

    def test_the_root_exempts_all_and_anchors_too(self):
        zone = strip(self.zone(DUAL, ds=[]))
        anchors = str(zone.ds()[0]).splitlines()
        self.assertSecure(self.resolver(exempt("."), anchors).ask(zone.name("www")))

    def test_commands_take_effect_at_once_and_flush_only_that_name(self):
        parent, zone, below, sibling = self.family()
        parent.add(f"into CNAME {zone.name('stripped')}")
        names = [zone.name("www"), below.name("www"), parent.name("into"), zone.name("x.wild")]
        for options in ("num-threads: 2", "serve-expired: yes\nserve-expired-client-timeout: 0"):
            unbound = self.resolver(options)
            self.assertSecure(unbound.ask(parent.name("www")))
            asked = len(self.tree.server(parent).queries(parent.name("www")))
            for command, listed, verdict in (
                ("pq_exempt_remove", "", "bogus"),
                ("pq_exempt_add", f"{zone.origin}\n", "secure"),
                ("pq_exempt_add", f"{zone.origin}\n", "secure"),
                ("pq_exempt_remove", "", "bogus"),
            ):
                self.assertEqual(unbound.control(command, str(zone.origin).upper()), "ok\n")
                self.assertEqual(unbound.control("list_pq_exempt"), listed)
                self.assertEqual([unbound.ask(name).verdict for name in names], [verdict] * 4)
                self.assertEqual(unbound.ask(zone.name("none")).verdict, verdict)
                self.assertBogus(unbound.ask(sibling.name("www")))
                misses = unbound.stats()["total.num.cachemiss"]
                self.assertSecure(unbound.ask(parent.name("www")))
                self.assertEqual(unbound.stats()["total.num.cachemiss"], misses)
            self.assertEqual(len(self.tree.server(parent).queries(parent.name("www"))), asked)

    def test_a_query_under_way_keeps_no_verdict_from_before(self):
        target = self.zone([CLASSICAL], under=self.zone([CLASSICAL]).origin)
        zone = strip(self.zone(DUAL, text=f"out CNAME {target.name('www')}"), "out")
        waiting, removed = threading.Event(), threading.Event()
        target.hook = lambda x: x.asks("@", "DNSKEY") and (waiting.set(), removed.wait(60))
        unbound = self.resolver(exempt(zone.origin))
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(unbound.ask, zone.name("out"))
            self.assertTrue(waiting.wait(60))
            unbound.control("pq_exempt_remove", str(zone.origin))
            removed.set()
            self.assertBogus(reply.result(), DOWNGRADE)
        self.assertBogus(unbound.ask(zone.name("out")), DOWNGRADE)

    def test_reloads_return_to_the_file(self):
        added, removed = strip(self.zone(DUAL)), strip(self.zone(DUAL))
        unbound = self.resolver(exempt(removed.origin))

        def state():
            verdicts = [unbound.ask(zone.name("www")).verdict for zone in (added, removed)]
            return unbound.control("list_pq_exempt"), verdicts

        for command in ("reload", "reload_keep_cache", "fast_reload"):
            with self.subTest(command):
                unbound.control("pq_exempt_add", str(added.origin))
                unbound.control("pq_exempt_remove", str(removed.origin))
                self.assertEqual(state(), (f"{added.origin}\n", ["secure", "bogus"]))
                unbound.reload(command)
                self.assertEqual(state(), (f"{removed.origin}\n", ["bogus", "secure"]))

    def test_the_option_changes_by_every_route(self):
        zone = strip(self.zone(DUAL))
        name, unbound = zone.name("www"), self.resolver()
        for command in ("reload", "reload_keep_cache", "fast_reload"):
            for options, verdict in ((exempt(zone.origin), "secure"), ("", "bogus")):
                with self.subTest(command=command, options=options):
                    self.reconfigure(unbound, options)
                    unbound.reload(command)
                    self.assertEqual(unbound.ask(name).verdict, verdict)
        unbound.control("set_option", "domain-pq-exempt:", str(zone.origin))
        self.assertSecure(unbound.ask(name))
        self.assertEqual(unbound.control("get_option", "domain-pq-exempt"), f"{zone.origin}\n")
        unbound.control("pq_exempt_remove", str(zone.origin))
        unbound.control("set_option", "val-key-cache-size:", "1m")
        self.assertBogus(unbound.ask(name), DOWNGRADE)
        self.assertEqual(unbound.control("get_option", "domain-pq-exempt"), "")

    def test_a_dump_keeps_no_verdict_from_an_exemption(self):
        zone = strip(self.zone(DUAL))
        source, target = self.resolver(), self.resolver()
        source.control("pq_exempt_add", str(zone.origin))
        self.assertSecure(source.ask(zone.name("www")))
        target.control("load_cache", stdin=source.control("dump_cache"))
        self.assertBogus(target.ask(zone.name("www")), DOWNGRADE)

    def test_a_bad_name_changes_nothing(self):
        unbound = self.resolver()
        for words in ([], ["a..b"], ["a", "b"], ["x" * 64], [".".join(["x" * 60] * 5)]):
            for command in ("pq_exempt_add", "pq_exempt_remove"):
                output = unbound.control(command, *words, check=False)
                self.assertRegex(output, "^error .*expected a domain name")
            done = self.checkconf(exempt(" ".join(words)))
            self.assertRegex(done.stderr, ":5: error: domain-pq-exempt: ")
        self.assertEqual(unbound.control("list_pq_exempt"), "")

    def test_in_the_library(self):
        zone, other = strip(self.zone(DUAL)), strip(self.zone(DUAL))
        world = self.tree.world()
        results, log = libunbound.run(
            world,
            *[(context, "add_ta", world.anchors[0]) for context in "ab"],
            ("a", "set_option", "domain-pq-exempt:", zone.origin),
            ("b", "set_option", "harden-pq-downgrade:", "report"),
            *[(context, "resolve", z.name("www")) for context in "ab" for z in (zone, other)],
        )
        verdicts = [result.split(":")[0] for result in results[4:]]
        self.assertEqual(verdicts, ["secure", "bogus", "secure", "secure"])
        self.assertEqual(re.findall("downgrade (\\w+): zone", log), ["reported"] * 2)

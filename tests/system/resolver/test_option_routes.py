"""Every way of setting the algorithm options, and of carrying a cache over a change."""

import re
import signal

from pq5lab.programs import locations, process
from pq5lab.signer import Key
from support import libunbound, redis
from support.policy import DOWNGRADE, DUAL, FALCON, HARDEN_OFF, MLDSA, PolicyTestCase, strip

# Each option, a value, and the verdicts on its zone without and with it.
CHANGES = [
    ("val-algorithm", "18 off", "secure", "insecure"),
    ("val-algorithm-preset", "pq5", "insecure", "secure"),
    ("val-nsec5", "yes", "insecure", "secure"),
    ("harden-pq-downgrade", "no", "bogus", "secure"),
    ("harden-pq-downgrade", "report", "bogus", "secure"),
]
BAD_VALUES = [
    "val-algorithm: 0 mldsa44",
    "val-algorithm: 256 mldsa44",
    "val-algorithm: -1 off",
    "val-algorithm: MLDSA45 off",
    "val-algorithm: 160 falcon",
    "val-algorithm-preset: bind",
    "val-nsec5: maybe",
    "harden-pq-downgrade: 1",
    "domain-pq-exempt: a..b",
    "val-key-cache-size: lots",
]


class RouteTestCase(PolicyTestCase):
    def changes(self):
        """Each row of CHANGES with a name whose verdict it turns."""
        zones = [self.zone([key]) for key in (MLDSA, FALCON, Key(number=181))]
        zones += [strip(self.zone(DUAL), "www") for _ in range(2)]
        return [(zone.name("www"), *row) for zone, row in zip(zones, CHANGES, strict=True)]

    def upstream_queries(self, name):
        return len(self.tree.server(name.parent()).queries(name, "A"))


class File(PolicyTestCase):
    def test_a_bad_value_is_named_with_its_option_and_line(self):
        for line in BAD_VALUES:
            option, value = line.split(": ")
            daemon = [locations.staged("unbound"), "-d", "-c", self.config(line)]
            for done in (self.checkconf(line), process.run(daemon, check=False)):
                self.assertEqual(done.returncode, 1, line)
                self.assertIn(f":5: error: {option}: '{value}'", done.stderr)

    def test_a_missing_value_or_a_misspelt_option_is_an_error(self):
        for line in ("val-algorithm: 18", "val-algorithm: 18\nede: yes", "val-nsec6: yes"):
            self.assertEqual(self.checkconf(line).returncode, 1, line)
        self.assertIn("unknown keyword 'val-nsec6'", self.checkconf("val-nsec6: yes").stderr)

    def test_as_people_type_it(self):
        text = 'val-algorithm:\t"200"  FALCON512 # ours\r\n\r\nval-algorithm: mldsa44 OFF\r\n'
        done = self.checkconf(text, "-o", "val-algorithm")
        self.assertEqual(done.stdout.splitlines(), ["200 FALCON512", "mldsa44 OFF"], done.stderr)

    def test_defaults_and_values_can_be_read_back(self):
        defaults = self.resolver()
        for (option, value, *_), default in zip(CHANGES, ["", "", "no", "yes", "yes"], strict=True):
            changed = self.resolver(f"{option}: {value}")
            self.assertEqual(defaults.control("get_option", option).strip(), default)
            self.assertEqual(changed.control("get_option", option).strip(), value)

    def test_the_manual_and_the_example_have_every_option(self):
        manual = (
            (locations.stage() / "share/man/man5/unbound.conf.5").read_text().replace("\\-", "-")
        )
        example = (locations.stage() / "../work" / locations.stage().name).resolve()
        example = (example / "unbound/doc/example.conf").read_text()
        for option in {line.split(":")[0] for line in BAD_VALUES}:
            self.assertIn(f".B {option}:", manual)
            lines = re.findall(rf"^\t# ({option}: .*)", example, re.M)
            self.assertTrue(lines, option)
            self.assertEqual(self.checkconf("\n".join(lines)).returncode, 0, lines)


class Running(RouteTestCase):
    def test_no_reload_keeps_an_old_verdict(self):
        for name, option, value, without, with_it in self.changes():
            unbound = self.resolver("num-threads: 2")
            self.assertEqual(unbound.ask(name).verdict, without)
            for command in ("reload", "reload_keep_cache"):
                for options, verdict in ((f"{option}: {value}", with_it), ("", without)):
                    with self.subTest(command=command, option=option, verdict=verdict):
                        self.reconfigure(unbound, f"num-threads: 2\n{options}")
                        unbound.reload(command)
                        self.assertEqual(unbound.ask(name).verdict, verdict)

    def test_sighup_after_a_reload_that_kept_the_cache(self):
        name = self.zone([MLDSA]).name("www")
        unbound = self.resolver("verbosity: 1")
        self.assertSecure(unbound.ask(name))
        unbound.reload("reload_keep_cache")
        self.reconfigure(unbound, "verbosity: 1\nval-algorithm: 18 off")
        unbound.process.signal(signal.SIGHUP)
        unbound.process.wait_for_log("start of service", 3)
        self.assertUnsupported(unbound.ask(name))

    def test_the_cache_is_kept_when_the_options_are(self):
        name, options = self.zone([FALCON]).name("www"), "val-algorithm-preset: pq5"
        unbound = self.resolver(options)
        self.assertSecure(unbound.ask(name))
        before = self.upstream_queries(name)
        for command in ("reload_keep_cache", "fast_reload"):
            self.reconfigure(unbound, options)
            unbound.reload(command)
            self.assertSecure(unbound.ask(name))
        self.assertEqual(self.upstream_queries(name), before)

    def test_set_option_and_fast_reload_refuse(self):
        changes = self.changes()
        unbound = self.resolver()
        for name, option, value, without, _ in changes:
            with self.subTest(option=option):
                before = unbound.control("get_option", option)
                for spelling in (f"{option}:", option):
                    output = unbound.control("set_option", spelling, value, check=False)
                    self.assertRegex(output, f"^error {option} .*reload")
                self.reconfigure(unbound, f"{option}: {value}")
                output = unbound.control("fast_reload", check=False)
                self.assertIn(option, output)
                self.assertNotRegex(output, "(?m)^ok")
                self.assertEqual(unbound.control("get_option", option), before)
                self.assertEqual(unbound.ask(name).verdict, without)

    def test_a_limit_changes_by_every_route(self):
        unbound = self.resolver()
        unbound.control("set_option", "val-key-cache-size:", "1k")
        self.assertEqual(unbound.control("get_option", "val-key-cache-size"), "1024\n")
        output = unbound.control("set_option", "val-key-cache-size:", "lots", check=False)
        self.assertRegex(output, "^error val-key-cache-size: 'lots'")
        for size, command in enumerate(("fast_reload", "reload_keep_cache", "reload")):
            self.reconfigure(unbound, f"val-key-cache-size: {size}m")
            unbound.reload(command)
            self.assertEqual(unbound.control("get_option", "val-key-cache-size"), f"{size << 20}\n")


class SavedCaches(RouteTestCase):
    def test_load_cache_keeps_no_verdict_from_other_options(self):
        for name, option, value, without, with_it in self.changes():
            sides = [("", without), (f"{option}: {value}", with_it)]
            for (old, old_verdict), (new, new_verdict) in (sides, sides[::-1]):
                with self.subTest(old=old, new=new):
                    source, target = self.resolver(old), self.resolver(new)
                    self.assertEqual(source.ask(name).verdict, old_verdict)
                    target.control("load_cache", stdin=source.control("dump_cache"))
                    reply = target.ask(name)
                    self.assertEqual(reply.verdict, new_verdict)
                    if new_verdict == "secure":
                        self.assertEqual(reply.extended_errors, [])

    def test_load_cache_keeps_verdicts_from_the_same_options(self):
        large, off = self.zone([Key("sphincs-sha2-128f")]).name("www"), self.zone([FALCON])
        source, target = (self.resolver("val-algorithm: 168 sphincs-sha2-128f") for _ in range(2))
        self.assertSecure(source.ask(large))
        self.assertUnsupported(source.ask(off.name("www")))
        target.control("load_cache", stdin=source.control("dump_cache"))
        self.assertSecure(target.ask(large, tcp=True))
        self.assertUnsupported(target.ask(off.name("www")), f"algorithm {FALCON.number}")
        stats = target.stats()
        self.assertEqual((stats["num.valops"], stats["total.num.cachemiss"]), (0, 0))

    def test_dumps_pass_between_stock_and_pq5(self):
        zone = strip(self.zone(DUAL), "stripped")
        stock, ours = self.resolver(stock=True), self.resolver()
        for name in ("www", "stripped"):
            self.assertSecure(stock.ask(zone.name(name)))
        before = self.upstream_queries(zone.name("www"))
        ours.control("load_cache", stdin=stock.control("dump_cache"))
        self.assertSecure(ours.ask(zone.name("www")))
        self.assertBogus(ours.ask(zone.name("stripped")), DOWNGRADE)
        stock = self.resolver(stock=True)
        stock.control("load_cache", stdin=ours.control("dump_cache"))
        self.assertSecure(stock.ask(zone.name("www")))
        self.assertEqual(self.upstream_queries(zone.name("www")), before)

    def test_cachedb_shares_data_but_no_verdicts(self):
        shared = redis.shared_cache(self.lab)
        stripped, falcon = (
            strip(self.zone(DUAL), "www").name("www"),
            self.zone([FALCON]).name("www"),
        )
        lax = self.resolver(HARDEN_OFF + shared)
        self.assertSecure(lax.ask(stripped))
        self.assertUnsupported(lax.ask(falcon))
        before = [self.upstream_queries(name) for name in (stripped, falcon)]
        strict = self.resolver(f"val-algorithm-preset: pq5\n{shared}")
        self.assertBogus(strict.ask(stripped), DOWNGRADE)
        reply = strict.ask(falcon)
        self.assertSecure(reply)
        self.assertEqual(reply.extended_errors, [])
        self.assertUnsupported(self.resolver(shared).ask(falcon), f"algorithm {FALCON.number}")
        self.assertEqual([self.upstream_queries(name) for name in (stripped, falcon)], before)


class Library(RouteTestCase):
    def run_calls(self, *calls):
        """Gives each context the root's anchor first."""
        world = self.tree.world()
        anchors = [(context, "add_ta", world.anchors[0]) for context in {call[0] for call in calls}]
        results, self.log = libunbound.run(world, *anchors, *calls)
        return [result.split(":")[0] for result in results[len(anchors) :]]

    def test_each_option(self):
        for name, option, value, without, with_it in self.changes():
            results = self.run_calls(
                ("a", "resolve", name),
                ("a", "set_option", f"{option}:", value),
                ("a", "delete"),
                ("b", "set_option", f"{option}:", "nonsense"),
                ("b", "set_option", f"{option}:", value),
                ("b", "get_option", option),
                ("b", "resolve", name),
            )
            results[5] = results[5].strip()
            self.assertEqual(results, [without, "error", "ok", "error", "ok", value, with_it])

    def test_a_second_context_with_another_table_is_refused(self):
        name = self.zone([FALCON]).name("www")
        results = self.run_calls(
            *[(context, "set_option", "val-algorithm-preset:", "pq5") for context in "ab"],
            *[(context, "resolve", name) for context in "abcab"],
        )
        self.assertEqual(results[2:], ["secure", "secure", "error", "secure", "secure"])
        self.assertIn("same for all contexts", self.log)

    def test_contexts_may_differ_in_hardening(self):
        name = strip(self.zone(DUAL), "www").name("www")
        results = self.run_calls(
            ("lax", "set_option", "harden-pq-downgrade:", "no"),
            *[(context, "resolve", name) for context in ("lax", "strict", "lax")],
        )
        self.assertEqual(results[1:], ["secure", "bogus", "secure"])

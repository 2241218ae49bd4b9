"""Schemes that are named after their library, such as oqs:MAYO-2, and pq5's own numbers."""

import json
import re

from pq5lab.programs import locations, process, speed, zonetools
from pq5lab.programs.authorities import Pq5Serve
from pq5lab.programs.resolvers.bind import Bind
from pq5lab.server import tamper
from pq5lab.signer import Key
from pq5lab.signer.schemes import FORMER_NUMBERS
from support import fresh_origin
from support.policy import CLASSICAL, DOWNGRADE, PRESET, PolicyTestCase, strip

MAYO, ED448 = Key("oqs:MAYO-2", 249), Key("openssl:ED448", 202)
ROWS = "val-algorithm: 249 oqs:mayo-2\nval-algorithm: 202 openssl:ED448\n"


def tool(name, *arguments):
    return process.run([locations.staged(name), *arguments], check=False)


class Resolver(PolicyTestCase):
    def test_verdicts_counters_and_timing_records(self):
        zones = {key: self.zone([key]) for key in (MAYO, ED448)}
        unbound = self.resolver(f'{ROWS}val-timing-log: "timing.log"')
        for key, zone in zones.items():
            zone.hook = lambda x: x.asks("stripped") and tamper.flip_signatures(x)
            name = key.scheme.name
            self.assertSecure(unbound.ask(zone.name("www")))
            self.assertBogus(unbound.ask(zone.name("stripped")), f"{name}, key tag {key.tag}")
            stats = unbound.stats()
            self.assertEqual([stats[f"num.sig.{n}.{name}"] for n in ("verify", "fail")], [3, 1])
        self.assertGreater(stats["mem.cache.prepared_keys"], len(MAYO.pair.public))
        self.assertRegex(unbound.control("list_algorithms"), r"249 +oqs:MAYO-2 +liboqs +on")
        unbound.stop()
        lines = map(json.loads, (unbound.directory / "timing.log").read_text().splitlines())
        logged = {line["qname"]: line["algorithm"] for line in lines}
        for key, zone in zones.items():
            self.assertEqual(logged[str(zone.name("www"))], key.scheme.name)
        self.assertUnsupported(self.resolver().ask(zones[MAYO].name("www")), "algorithm 249")

    def test_only_post_quantum_schemes_have_the_downgrade_rule(self):
        mayo, ed448 = (
            strip(self.zone([CLASSICAL, k]), "www", None, k.number) for k in (MAYO, ED448)
        )
        unbound = self.resolver(ROWS)
        self.assertBogus(unbound.ask(mayo.name("www")), DOWNGRADE)
        self.assertSecure(unbound.ask(ed448.name("www")))

    def test_a_scheme_that_a_reload_adds_has_counters_of_its_own(self):
        usual, mayo = self.zone([CLASSICAL]), self.zone([MAYO])
        unbound = self.resolver()
        self.assertSecure(unbound.ask(usual.name("www")))
        self.reconfigure(unbound, ROWS)
        unbound.reload()
        self.assertSecure(unbound.ask(mayo.name("www")))
        stats = unbound.stats()
        self.assertEqual(stats["num.sig.verify.oqs:MAYO-2"], 2)
        self.assertEqual([name for name in stats if "sig.fail" in name and stats[name]], [])

    def test_the_largest_keys_and_stacks_in_worker_threads(self):
        names = ("oqs:OV-Ip-pkc", "oqs:cross-rsdp-128-small", "oqs:MAYO-1")
        zones = [self.zone([Key(name, 200 + i)]) for i, name in enumerate(names)]
        rows = "".join(f"val-algorithm: {200 + i} {name}\n" for i, name in enumerate(names))
        unbound = self.resolver(f"{rows}num-threads: 4")
        for zone in zones:
            for i in range(3):
                self.assertSecure(unbound.ask(zone.name(f"n{i}.wild")))

    def test_another_name_for_ianas_scheme_overrides_nothing(self):
        done = self.checkconf("val-algorithm: 18 oqs:ML-DSA-44")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_what_is_no_usable_scheme_is_refused_with_the_cause(self):
        for name, cause in [
            ("oqs:MAYO-9", "unknown scheme"),
            ("openssl:rot13", "unknown scheme"),
            ("sodium:ED25519", "unknown scheme"),
            ("oqs:", "unknown scheme"),
            ("oqs:ML-KEM-768", "KEM, not a signature"),
            ("openssl:X25519", "key exchange.*not a signature"),
            ("openssl:RSA", "raw keys"),
            ("openssl:SM2", "raw keys|unknown"),
            ("openssl:HMAC", "raw keys"),
            ("oqs:MAYO-5", "lack"),
            ("oqs:OV-Is-pkc", "cannot fit a DNS message"),
        ]:
            for done in (
                self.checkconf(f"val-algorithm: 249 {name}"),
                tool("pq5-keygen", "-a", name, "--number", "249", "-d", "/nonexistent", "a."),
            ):
                self.assertNotEqual(done.returncode, 0)
                self.assertRegex(done.stderr, f"{name}.*({cause})")


class Tools(PolicyTestCase):
    def sign(self, *options):
        at, origin, folder = self.lab.endpoint(), fresh_origin(), self.lab.folder("zone")
        key = zonetools.keygen(folder, *options, "-k", origin)
        (folder / "zone").write_text(zonetools.zone_text(origin, at))
        return (
            origin,
            at,
            zonetools.SignedZone(zonetools.signzone(folder / "zone", [key]), key, None),
        )

    def serve(self, *options):
        origin, at, zone = self.sign(*options)
        done = tool("pq5-verify-zone", zone.file)
        self.assertEqual(done.returncode, 0, done.stderr)
        Pq5Serve(self.lab, [zone.file], at)
        self.tree.delegate(origin, at, zone.ds)
        return origin

    def test_from_key_to_verdict_with_no_further_flag(self):
        for key in (MAYO, ED448):
            origin = self.serve("-a", key.scheme.name, "--number", str(key.number))
            unbound = self.resolver(ROWS)
            self.assertSecure(unbound.ask(f"ns.{origin}"))
            self.assertSecure(unbound.ask(f"none.{origin}"), "NXDOMAIN")

    def test_the_comment_that_names_the_scheme(self):
        text = self.sign("-a", "oqs:MAYO-2", "--number", "249")[2].file.read_text()
        comment, _, bare = text.partition("\n")
        self.assertEqual(comment, "; pq5: algorithm 249 is oqs:MAYO-2")
        for content, options, fault in [
            (f"\ufeff; mine\n\n{text}".replace("\n", "\r\n"), [], None),
            (bare, ["-a", "249=oqs:mayo-2"], None),
            (bare, [], "algorithm 249 .* unknown"),
            (text, ["-a", "249=oqs:MAYO-1"], "is bad"),
            (text.replace("hostmaster", "forger"), [], "does not verify"),
            (text.replace("MAYO-2", "MAYO-9", 1), [], ":1: .*MAYO-9: unknown scheme"),
            (f"; pq5: algorithm 13 is ed448\n{bare}", [], "IANA has assigned"),
        ]:
            done = tool("pq5-verify-zone", *options, self.file(content))
            self.assertEqual(done.returncode, 1 if fault else 0, done.stderr)
            self.assertRegex(done.stderr, fault or "^$")

    def test_a_librarys_scheme_has_no_number(self):
        done = tool("pq5-keygen", "-a", "oqs:MAYO-2", "-d", "/nonexistent", "a.")
        self.assertEqual(done.returncode, 2)
        self.assertIn("--number", done.stderr)

    def test_the_list_has_the_sizes_that_are_measured(self):
        rows = re.findall(
            r"(?m)^ +- (\S+) +(\d+) +(\S+) +(\S+)", tool("pq5-keygen", "--list").stdout
        )
        listed = {name: rest for name, *rest in rows}
        self.assertLessEqual(
            {"oqs:SPHINCS+-SHAKE-128s-simple", "oqs:cross-rsdpg-128-small"}, set(listed)
        )
        self.assertNotIn("oqs:OV-Is", listed)
        results = speed.measure(1, 1, "oqs:mayo-2", "openssl:ed448", "oqs:MAYO-2")["results"]
        self.assertEqual([one["name"] for one in results], ["oqs:MAYO-2", "openssl:ED448"])
        for one in results:
            kind = "post-quantum" if one["post_quantum"] else "classical"
            measured = [str(one["key_size"]), str(one["signature_size"]), kind]
            self.assertEqual(listed[one["name"]], measured)

    def test_new_numbers_are_insecure_to_bind_and_the_former_ones_validate(self):
        usual = {171 + i: self.serve("-a", name) for i, name in enumerate(FORMER_NUMBERS)}
        former = [self.zone([Key(name, n)]).name("www") for name, n in FORMER_NUMBERS.items()]
        world = self.tree.world()
        bind, plain, unbound = Bind(self.lab, world), self.resolver(), self.resolver(PRESET)
        for number, origin in usual.items():
            self.assertInsecure(bind.ask(f"ns.{origin}"))
            self.assertUnsupported(plain.ask(f"ns.{origin}"), f"algorithm {number}")
            self.assertSecure(unbound.ask(f"ns.{origin}"))
        for name in former:
            self.assertSecure(unbound.ask(name))

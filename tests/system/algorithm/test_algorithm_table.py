"""The operator's table of algorithms: what each number means, and what it may cost."""

import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import dns.rrset

from pq5lab.programs import locations, process
from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec3
from support.policy import CLASSICAL, FALCON, MLDSA, PRESET, PolicyTestCase

ROW = re.compile(r"^(\d+) +(\S+) +(\S+) +(on|off|unavailable)$", re.M)


def rows(text):
    return {int(number): tuple(rest) for number, *rest in ROW.findall(text)}


def enabled(text):
    return {number: row[0] for number, row in rows(text).items() if row[2] == "on"}


def version():
    return process.run([locations.staged("unbound"), "-V"]).stdout


class Numbers(PolicyTestCase):
    def test_numbers_that_are_not_enabled_are_insecure(self):
        zones = {n: self.zone([Key(number=n)]) for n in (17, 23, 157, 160, 181, 208, 251, 253, 254)}
        unbound = self.resolver()
        for number, zone in zones.items():
            self.assertUnsupported(unbound.ask(zone.name("www")), f"algorithm {number}")

    def test_presets(self):
        keys = {
            "pq5": [FALCON, Key("mldsa65")],
            "oqs-bind": [
                Key("falcon512", 17),
                Key("dilithium2", 18),
                Key("sphincs-sha2-128f", 168),
            ],
            "sidn": [Key("falcon512", 251)],
        }
        zones = [self.zone([key]) for chosen in keys.values() for key in chosen]
        unbound = self.resolver("".join(f"val-algorithm-preset: {name}\n" for name in keys))
        for zone in zones:
            self.assertSecure(unbound.ask(zone.name("www")))

    def test_a_classical_row_can_be_switched_off_and_moved(self):
        usual, moved = self.zone([Key("ed25519")]), self.zone([Key("ed25519", 200)])
        unbound = self.resolver("val-algorithm: ED25519 off\nval-algorithm: 200 Ed25519")
        self.assertUnsupported(unbound.ask(usual.name("www")), "algorithm 15 ed25519")
        self.assertSecure(unbound.ask(moved.name("www")))
        self.assertNotIn("IANA", unbound.log())

    def test_rows_are_applied_after_presets_and_in_order(self):
        options = (
            f"val-algorithm: 160 off\n{PRESET}val-algorithm: 18 off\nval-algorithm: 18 mldsa44"
        )
        unbound = self.resolver(options)
        listed = enabled(unbound.control("list_algorithms"))
        self.assertEqual([listed.get(n) for n in (18, 160, 161)], ["mldsa44", None, "falcon1024"])
        self.assertNotIn("IANA", unbound.log())

    def test_overriding_iana_warns(self):
        zone = self.zone([MLDSA])
        unbound = self.resolver("val-algorithm-preset: oqs-bind")
        self.assertEqual(re.findall(r"warning: algorithm (\d+).*IANA", unbound.log()), ["17", "18"])
        self.assertBogus(unbound.ask(zone.name("www")), "algorithm 18 dilithium2")
        done = self.checkconf("val-algorithm: 13 ed25519")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, "warning: algorithm 13 .* ECDSAP256SHA256")

    def test_an_alias_changes_the_arithmetic_only(self):
        alias = Key(number=181, pair=CLASSICAL.pair)
        zone, base_ds = self.zone([alias]), self.zone([alias], ds=[(CLASSICAL, 2)])
        unbound = self.resolver("val-nsec5: yes")
        self.assertSecure(unbound.ask(zone.name("www")))
        self.assertBogus(unbound.ask(base_ds.name("www")), "no keys have a DS")
        self.assertInsecure(self.resolver(stock=True).ask(zone.name("www")))
        off = self.resolver("val-nsec5: yes\nval-algorithm: 181 off")
        self.assertUnsupported(off.ask(zone.name("www")), "algorithm 181")

    def test_wrong_lengths_are_bogus(self):
        cases = []
        for key in (CLASSICAL, Key("ed25519"), MLDSA, FALCON):
            for resize in (lambda b: b[:-1], lambda b: b + bytes(200), lambda b: b[:1]):
                pair = SimpleNamespace(public=resize(key.pair.public), sign=key.pair.sign)
                bad_key, bad_signature = Key(key.scheme.name, pair=pair), self.zone([key])
                bad_signature.hook = lambda x, resize=resize: tamper.edit_signatures(x, resize)
                cases += [(self.zone([bad_key]), bad_key), (bad_signature, key)]
        unbound = self.resolver(PRESET)
        for zone, key in cases:
            text = f"algorithm {key.number} {key.scheme.name}, key tag {key.tag}"
            self.assertBogus(unbound.ask(zone.name("www")), text)

    def test_a_scheme_that_is_lacking(self):
        if rows(version())[170][2] != "unavailable":
            self.skipTest("this build has every scheme")
        done = self.checkconf("val-algorithm: 170 slhdsa-sha2-128s")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "slhdsa-sha2-128s.*lack")
        zone = self.zone([Key(number=170)])
        unbound = self.resolver(f"{PRESET}num-threads: 2")
        self.assertEqual(unbound.log().count("slhdsa-sha2-128s"), 1)
        self.assertEqual(rows(unbound.control("list_algorithms"))[170][2], "unavailable")
        self.assertUnsupported(unbound.ask(zone.name("www")), "algorithm 170")

    def test_listings(self):
        defaults = rows(version())
        self.assertRegex(" ".join(defaults[18]), r"^mldsa44 liboqs\S* on$")
        self.assertRegex(" ".join(defaults[160]), r"^falcon512 (pq5|liboqs) off$")
        self.assertLessEqual({8, 10, 13, 14, 15, 16, 18}, set(enabled(version())))
        self.assertEqual(max(enabled(version())), 18)
        self.assertEqual(rows(self.resolver().control("list_algorithms")), defaults)
        unbound = self.resolver("val-algorithm: 8 off\nval-algorithm: 200 mldsa87\nval-nsec5: yes")
        listed = rows(unbound.control("list_algorithms"))
        self.assertEqual([listed[n][2] for n in (8, 160, 180, 200)], ["off", "off", "on", "on"])
        self.assertEqual(listed[200][:2], defaults[166][:2])


class Limits(PolicyTestCase):
    def test_many_signatures_with_a_matching_tag_cost_a_bounded_number_of_checks(self):
        zone = self.zone([FALCON])
        answer, (good,) = zone.get("www", "A")
        spoiled = [good.replace(inception=good.inception - i) for i in range(1, 60)]
        forged = [answer, dns.rrset.from_rdata(answer.name, 300, *spoiled)]
        zone.hook = lambda x: x.asks("www") and x.answer(forged)
        unbound = self.resolver(f"{PRESET}iter-scrub-rrsig: 100")
        self.assertBogus(unbound.ask(zone.name("www")), "too many")
        self.assertLessEqual(unbound.stats()["num.sig.fail.falcon512"], 9)

    def test_so_do_many_keys_with_one_tag(self):
        key = Key("sphincs-sha2-128f")
        zone = self.zone([key])
        public = key.pair.public
        for turn in range(2, len(public), 2):  # the tag is a sum of 16-bit words
            twin = Key(key.scheme.name, pair=SimpleNamespace(public=public[turn:] + public[:turn]))
            self.assertEqual(twin.tag, key.tag)
            zone.publish(twin)
        zone.hook = lambda x: x.asks("www") and tamper.flip_signatures(x)
        unbound = self.resolver(PRESET)
        self.assertBogus(unbound.ask(zone.name("www")), "too many")
        self.assertLessEqual(unbound.stats()["num.sig.fail.sphincs-sha2-128f"], 9)

    def test_the_largest_denial_that_fits(self):
        zone = self.zone([Key("sphincs-sha2-128f")])
        reply = self.resolver(PRESET).ask(zone.name("zzz"))
        self.assertSecure(reply, "NXDOMAIN")
        self.assertGreater(reply.size, 3 * 17088)

    def test_nsec3_with_a_key_whose_size_unbound_does_not_know(self):
        zone = self.zone([MLDSA], Nsec3())
        unbound = self.resolver('val-nsec3-keysize-iterations: "1024 0 4096 150"')
        self.assertSecure(unbound.ask(zone.name("none")), "NXDOMAIN")

    def test_a_hundred_large_answers_at_once(self):
        names = [f"n{i}" for i in range(100)]
        zone = self.zone([MLDSA], text="\n".join(f"{name} A 192.0.2.1" for name in names))
        unbound = self.resolver()
        with ThreadPoolExecutor(len(names)) as pool:
            for reply in pool.map(
                lambda name: unbound.ask(zone.name(name), tcp_fallback=False), names
            ):
                self.assertSecure(reply)

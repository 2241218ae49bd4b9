"""Post-quantum trust anchors."""

import base64
import re

from pq5lab.signer import Key
from support import libunbound
from support.policy import (
    CLASSICAL,
    DOWNGRADE,
    DUAL,
    HARDEN_OFF,
    MLDSA,
    PRESET,
    PolicyTestCase,
    strip,
)

LARGEST = Key("mldsa87")
WITHOUT_SEP = Key("mldsa44", flags=256)
REVOKED_KSK = 257 | 128
QUICK_RFC5011 = "permit-small-holddown: yes\nadd-holddown: 1\ndel-holddown: 1\n"


def ds(zone, key, digest=2):
    return f"{zone.origin} DS {key.ds(zone.origin, digest)}"


def dnskey(zone, key, algorithm=None):
    public = base64.b64encode(key.pair.public).decode()
    return f"{zone.origin} DNSKEY {key.dnskey.flags} 3 {algorithm or key.number} {public}"


class Forms(PolicyTestCase):
    def forms(self, zone, key, algorithm=None):
        """Each way to configure the key as an anchor."""
        as_ds, as_key = ds(zone, key), dnskey(zone, key, algorithm)
        public = as_key.split()[-1]
        folded = "\r\n".join(re.findall(".{1,64}", public))
        saved = f"; a comment\r\n\r\n{as_key.removesuffix(public)}(\r\n{folded} )\r\n"
        bind = f'trusted-keys {{ "{zone.origin}" 257 3 {algorithm or key.number} "{public}"; }};\n'
        yield from (f'trust-anchor: "{record}"' for record in (as_ds, as_key))
        for option in ("trust-anchor-file", "auto-trust-anchor-file"):
            yield from (f'{option}: "{self.file(text)}"' for text in (f"{as_ds}\n", saved))
        yield f'trusted-keys-file: "{self.file(bind)}"'

    def test_every_form_validates(self):
        for key, algorithm in ((MLDSA, "mldsa44"), (LARGEST, None)):
            zone = strip(self.zone([key], ds=[]), "stripped", algorithm=key.number)
            for form in self.forms(zone, key, algorithm):
                with self.subTest(form=form[:60]):
                    done = self.checkconf(f"{form}\n{PRESET}")
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertNotIn("algorithm for trust anchor", done.stderr)
                    unbound = self.resolver(f"{form}\n{PRESET}")
                    self.assertSecure(unbound.ask(zone.name("www")))
                    self.assertBogus(unbound.ask(zone.name("stripped")))

    def test_checkconf_refuses_an_anchor_that_would_be_dropped(self):
        for key, options in ((LARGEST, ""), (MLDSA, "val-algorithm: 18 off")):
            for form in self.forms(self.zone([key]), key):
                done = self.checkconf(f"{form}\n{options}")
                self.assertEqual(done.returncode, 1, form[:60])
                self.assertIn(f"no enabled algorithm (algorithm {key.number}", done.stderr)

    def test_the_daemon_says_why_names_under_a_dropped_anchor_are_insecure(self):
        zone = self.zone([LARGEST], ds=[])
        unbound = self.resolver(anchors=[ds(zone, LARGEST)])
        self.assertRegex(unbound.log(), f"error: post-quantum trust anchor {zone.origin}")
        for _ in range(2):
            self.assertUnsupported(unbound.ask(zone.name("www")), "algorithm 166")

    def test_a_wrong_key_is_bogus(self):
        zone, other = self.zone([MLDSA]), Key("mldsa44")
        for anchor in (ds(zone, other), dnskey(zone, other), dnskey(zone, MLDSA)[:-8]):
            self.assertBogus(self.resolver(anchors=[anchor]).ask(zone.name("www")), "algorithm 18")

    def test_a_mixed_anchor_cannot_be_downgraded(self):
        data, keys = strip(self.zone(DUAL), "stripped"), strip(self.zone(DUAL), "@", "DNSKEY")
        forms = [dnskey, lambda zone, key: ds(zone, key, 1), lambda zone, key: ds(zone, key, 4)]
        for classical in forms:
            for post_quantum in forms:
                anchors = [classical(zone, CLASSICAL) for zone in (data, keys)]
                anchors += [post_quantum(zone, MLDSA) for zone in (data, keys)]
                for options in ("", "harden-algo-downgrade: yes"):
                    unbound = self.resolver(options, anchors)
                    self.assertSecure(unbound.ask(data.name("www")))
                    self.assertBogus(unbound.ask(data.name("stripped")), DOWNGRADE)
                    self.assertBogus(unbound.ask(keys.name("www")), DOWNGRADE)

    def test_with_the_algorithm_of_the_root_off(self):
        island, other = self.zone([MLDSA]), self.zone([MLDSA])
        root = self.tree.world().anchors[0]
        for option in ("trust-anchor-file", "auto-trust-anchor-file"):
            path = self.file(f"{root}\n")
            options = f'val-algorithm: 13 off\n{option}: "{path}"'
            self.assertEqual(self.checkconf(options).returncode, 0)
            unbound = self.resolver(options, [ds(island, MLDSA)])
            self.assertSecure(unbound.ask(island.name("www")))
            self.assertUnsupported(unbound.ask(other.name("www")), "trust anchor . ")
            self.assertEqual(path.read_text(), f"{root}\n")

    def test_fast_reload_takes_up_a_new_anchor(self):
        zone = self.zone([LARGEST], ds=[])
        unbound = self.resolver(PRESET)
        self.reconfigure(unbound, f'{PRESET}trust-anchor: "{dnskey(zone, LARGEST)}"')
        unbound.reload("fast_reload")
        self.assertSecure(unbound.ask(zone.name("www")))

    def test_in_the_library(self):
        zone = strip(self.zone([CLASSICAL, LARGEST], ds=[]), "stripped", algorithm=166)
        calls = {
            "add_ta": ds(zone, LARGEST),
            "add_ta_file": self.file(f"{dnskey(zone, LARGEST)}\n"),
            "add_ta_autr": self.file(f"{dnskey(zone, LARGEST)}\n"),
        }
        for function, argument in calls.items():
            results, _ = libunbound.run(
                self.tree.world(),
                ("a", function, argument),
                ("a", "set_option", "val-algorithm:", "166 mldsa87"),
                ("a", "resolve", zone.name("www")),
                ("a", "resolve", zone.name("stripped")),
            )
            self.assertEqual(results[:3], ["ok", "ok", "secure"])
            self.assertRegex(results[3], f"^bogus.*{DOWNGRADE}")


class Rollover(PolicyTestCase):
    """RFC 5011, with hold-down times of a second."""

    def publish(self, zone, signing, also=()):
        with zone.lock:
            zone.remove("@", "DNSKEY")
            zone.publish(*signing, *also)
            zone.keys = list(signing)

    def track(self, *anchors, options=""):
        self.path = self.file("".join(f"{anchor}\n" for anchor in anchors))
        tracking = f'{QUICK_RFC5011}auto-trust-anchor-file: "{self.path}"'
        return self.resolver(f"{PRESET}{options}{tracking}")

    def state(self, key):
        found = re.search(rf"id = {key.tag} .*\[ *(\w+) *\]", self.path.read_text())
        return found and found[1]

    def wait_for(self, unbound, key, *states):
        unbound.process.wait_until(lambda: self.state(key) in states, f"make a key {states}")

    def short_lived(self, keys):
        zone = self.zone(keys, ds=[])
        zone.ttl = 2
        self.publish(zone, keys)
        return zone

    def test_from_classical_to_post_quantum_to_another_scheme(self):
        zone = self.short_lived([CLASSICAL])
        unbound = self.track(ds(zone, CLASSICAL))
        for old, new in ((CLASSICAL, MLDSA), (MLDSA, LARGEST)):
            self.wait_for(unbound, old, "VALID")
            self.publish(zone, [old], also=[new])
            self.wait_for(unbound, new, "VALID")
            revoked = Key(old.scheme.name, flags=REVOKED_KSK, pair=old.pair)
            self.publish(zone, [revoked, new])
            self.wait_for(unbound, revoked, "REVOKED")
            self.publish(zone, [new])
            unbound.reload()  # reads the state from the file
            self.assertSecure(unbound.ask(zone.name("www")))
        self.publish(zone, [MLDSA])
        unbound.reload()
        self.assertBogus(unbound.ask(zone.name("www")))

    def test_the_classical_key_cannot_bring_in_a_new_one(self):
        zone, intruder = self.short_lived(DUAL), Key("mldsa44")
        unbound = self.track(ds(zone, CLASSICAL, 4), ds(zone, MLDSA, 2))
        self.wait_for(unbound, CLASSICAL, "VALID")
        self.assertEqual(self.state(MLDSA), "VALID")
        self.publish(zone, [CLASSICAL, intruder], also=[MLDSA])
        unbound.process.wait_until(lambda: unbound.stats()["num.downgrade.refused"], "probe")
        self.assertIsNone(self.state(intruder))
        unbound.reload()
        self.assertBogus(unbound.ask(zone.name("www")), DOWNGRADE)

    def test_a_key_without_the_sep_flag_keeps_protecting(self):
        for form in (ds, dnskey):
            with self.subTest(form.__name__):
                zone = strip(self.short_lived([CLASSICAL, WITHOUT_SEP]), "stripped")
                unbound = self.track(form(zone, CLASSICAL), form(zone, WITHOUT_SEP))
                self.wait_for(unbound, CLASSICAL, "VALID")
                for _ in range(2):
                    self.assertSecure(unbound.ask(zone.name("www")))
                    self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)
                    unbound.reload()

    def test_a_key_without_the_sep_flag_gives_way_to_one_with_it(self):
        zone = self.short_lived([CLASSICAL, WITHOUT_SEP])
        unbound = self.track(ds(zone, CLASSICAL), ds(zone, WITHOUT_SEP))
        self.wait_for(unbound, WITHOUT_SEP, "VALID")
        self.publish(zone, [CLASSICAL, WITHOUT_SEP, LARGEST])
        self.wait_for(unbound, WITHOUT_SEP, None)
        self.assertEqual(self.state(LARGEST), "VALID")
        self.publish(zone, [CLASSICAL, LARGEST])
        unbound.reload()
        self.assertSecure(unbound.ask(zone.name("www")))

    def test_a_key_without_the_sep_flag_is_dropped_unless_it_protects(self):
        for anchored, options in (([CLASSICAL, WITHOUT_SEP], HARDEN_OFF), ([CLASSICAL], "")):
            for form in (ds, dnskey):
                zone = strip(self.short_lived([CLASSICAL, WITHOUT_SEP]), "stripped")
                unbound = self.track(*(form(zone, key) for key in anchored), options=options)
                self.wait_for(unbound, CLASSICAL, "VALID")
                self.assertIsNone(self.state(WITHOUT_SEP))
                self.assertSecure(unbound.ask(zone.name("stripped")))

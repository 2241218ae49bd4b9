"""pq5-signzone's --previous, --serial and --zonemd."""

import re
import time

from dns.rdatatype import RRSIG, SOA, ZONEMD

from pq5lab.programs import locations, process
from support.tools import APEX, DATES, HEAD, SHAPES, ToolTestCase, read_zone

DAY = 86400
HOSTS = HEAD + "$GENERATE 1-100 h$ A 192.0.2.$\n"
CHANGED = SHAPES + "new.deep A 192.0.2.7\n*.deep TXT w\n@ TXT more\n"


def signatures(text):
    return {line.partition(" ;")[0] for line in text.splitlines() if "\tRRSIG\t" in line}


def unsealed(text):
    return re.sub(" ; seal .*", "", text)


class Again(ToolTestCase):
    def again(self, text, previous, *options, keys=None):
        return self.sign(text, "--previous", self.write(previous, "old"), *options, keys=keys)


class Previous(Again):
    def chains(self):
        return [], ["--nsec3", "--opt-out"], ["--nsec5", self.nsec5_key]

    def test_the_result_is_that_of_a_full_signing(self):
        for chain in self.chains():
            options = [*DATES, *chain, "--zonemd"]
            texts = {text: self.sign(text, *options).read_text() for text in (SHAPES, CHANGED)}
            for old, new in (SHAPES, CHANGED), (CHANGED, SHAPES):
                for previous in texts[old], unsealed(texts[old]):
                    self.assertEqual(self.again(new, previous, *options).read_text(), texts[new])

    def test_only_what_has_changed_is_signed(self):
        keys = [self.keygen("-a", "13"), self.key]
        for chain in self.chains():
            old = self.sign(HOSTS + "a A 192.0.2.1\n", *chain, "-i", "-2h", keys=keys).read_text()
            for line in "a A 192.0.2.2", "a 5 A 192.0.2.1", "a A 192.0.2.1\na A 192.0.2.2":
                for previous in old, unsealed(old):
                    signed = self.again(f"{HOSTS}{line}\n", previous, *chain, keys=keys)
                    made = signatures(signed.read_text()) - signatures(old)
                    self.assertEqual([line[:2] for line in made], ["a.", "a."])
            self.assertSucceeds(self.run_tool("pq5-verify-zone", signed))

    def test_a_set_that_has_lost_a_record_is_signed_again(self):
        old = self.sign(HEAD + "a A 192.0.2.1\na A 192.0.2.2\n").read_text()
        for last in "12":
            self.assertOthersAccept(self.again(f"{HEAD}a A 192.0.2.{last}\n", old))

    def test_hashes_are_kept(self):
        options = ["--nsec5", self.nsec5_key, "--previous", "old"]
        # The second one's file starts with a comment.
        for key in self.key, self.keygen("-a", "ed25519", "--number", "249"):
            self.write(self.sign(HOSTS, *options[:2], keys=[key]).read_text(), "old")
            zone = self.write(HOSTS + "a TXT a\n")
            done = self.run_tool("pq5-signzone", "--serial", "increment", *options, zone, key)
            self.assertIn("the serial is 2\n", done.stderr)
            self.assertIn("kept 101 NSEC5 hashes and made 1", done.stderr)

    def test_nothing_wrong_is_kept_from_an_edited_file(self):
        chain = ["--nsec5", self.nsec5_key]
        old = self.sign(HOSTS, *chain).read_text()
        swapped = old.replace("; h1.", "; x.").replace("; h2.", "; h1.").replace("; x.", "; h2.")
        edited = old.replace("192.0.2.7\n", "192.0.2.222\n")
        damaged = re.sub(r"(h3\.\S+\t300\tIN\tRRSIG\tA .* )\S{8}", r"\1AAAAAAAA", old)
        for text, previous in (HOSTS, swapped), (edited, edited), (HOSTS, damaged):
            self.assertNotEqual(previous, old)
            signed = self.again(text, previous, *chain)
            self.assertSucceeds(self.run_tool("pq5-verify-zone", "--nsec5-key", chain[1], signed))

    def test_new_keys_sign_and_old_ones_leave(self):
        old = self.sign(HOSTS, "--nsec5", self.nsec5_key).read_text()
        nsec5, key = self.keygen("--nsec5", "p256"), self.keygen("-a", "15")
        for keys in [self.key], [key]:
            signed = self.again(HOSTS, old, "--nsec5", nsec5, keys=keys)
            self.assertSucceeds(self.run_tool("pq5-verify-zone", "--nsec5-key", nsec5, signed))

    def test_signatures_near_expiry_are_renewed_a_few_at_a_time(self):
        for dates, options, shares in [
            (["-e", "+13d"], [], (1, 1)),
            (["-e", "+10d"], [], (0.2, 0.8)),
            (["-e", "+7d"], [], (0, 0)),
            (["-i", "+1d"], [], (0, 0)),
            ([], ["-e", "+5d"], (0, 0)),
        ]:
            old = self.sign(HOSTS, *dates).read_text()
            new = signatures(self.again(HOSTS, old, *options).read_text())
            share = len(new & signatures(old)) / len(new)
            self.assertTrue(shares[0] <= share <= shares[1], (dates, share))

    def test_new_signatures_expire_at_different_times(self):
        start = time.time()
        zone = read_zone(self.again(HOSTS, self.sign(HEAD, "-e", "+1d").read_text()))
        sets = [rrsigs for _, rrsigs in zone.iterate_rdatasets() if rrsigs.rdtype == RRSIG]
        ends = sorted(rrsig.expiration for rrsigs in sets for rrsig in rrsigs)
        self.assertTrue(start + 27 * DAY - 1 <= ends[0] < start + 28 * DAY)
        self.assertTrue(start + 29 * DAY < ends[-1] <= time.time() + 30 * DAY)

    def test_a_wrong_file_is_refused(self):
        self.write("other. 1 SOA a. b. 1 1 1 1 1\n", "other")
        for name, message in ("absent", "cannot read absent"), ("other", "owner is other."):
            done = self.run_tool("pq5-signzone", "--previous", name, self.write(HEAD), self.key)
            self.assertFails(done, message)


class Serial(Again):
    def serial(self, policy, source, previous=None):
        def text(serial):
            return HEAD.replace("hostmaster 1", f"hostmaster {serial}")

        if previous is None:
            signed = self.sign(text(source), "--serial", policy)
        else:
            old = self.sign(text(previous)).read_text()
            signed = self.again(text(source), old, "--serial", policy)
        return read_zone(signed).find_rdataset(APEX, SOA)[0].serial

    def test_increment(self):
        self.assertEqual(self.serial("increment", 7), 8)
        self.assertEqual(self.serial("increment", 7, 20), 21)
        self.assertEqual(self.serial("increment", 30, 20), 31)
        self.assertEqual(self.serial("increment", 2**32 - 5, 2**32 - 1), 1)

    def test_clocks_never_lower_the_serial(self):
        for policy, clock in [
            ("unixtime", lambda: int(time.time())),
            ("date", lambda: int(time.strftime("%Y%m%d00", time.gmtime()))),
        ]:
            start = clock()
            self.assertTrue(start <= self.serial(policy, 1) <= clock())
            self.assertEqual(self.serial(policy, 1, start + 10**6), start + 10**6 + 1)


class Digests(ToolTestCase):
    def test_others_accept_a_new_digest(self):
        for text, chain in (HEAD, []), (SHAPES, []), (SHAPES, ["--nsec3"]):
            signed = self.sign(text, "--zonemd", "--serial", "increment", *chain)
            read_zone(signed).verify_digest()
            process.run([locations.system("ldns-verify-zone"), "-ZZ", signed])
            self.assertOthersAccept(signed)

    def test_stale_digests_are_made_afresh(self):
        stale = "".join(f"@ ZONEMD 9 1 {n} {'00' * size}\n" for n, size in ((1, 48), (2, 64)))
        text = SHAPES + stale + f"@ ZONEMD 8 1 1 {'11' * 48}\nbelow ZONEMD 7 1 1 {'22' * 48}\n"
        zone = read_zone(self.sign(text, "--generic", "--nsec5", self.nsec5_key))
        digests = zone.find_rdataset(APEX, ZONEMD)
        self.assertEqual(sorted(digest.hash_algorithm for digest in digests), [1, 2])
        for digest in digests:
            zone.verify_digest(digest)
            self.assertEqual(digest.serial, zone.get_soa().serial)

    def test_the_verifier_finds_changed_glue(self):
        signed = self.sign(HEAD + "c NS ns.c\nns.c A 192.0.2.1\n", "--zonemd")
        self.assertIn("ZONEMD digest matches", self.run_tool("pq5-verify-zone", signed).stdout)
        forged = self.write(signed.read_text().replace("192.0.2.1", "192.0.2.2"))
        self.assertFails(self.run_tool("pq5-verify-zone", forged), "digest does not match")

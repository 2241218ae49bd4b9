"""Types 65280 to 65282 as other people use them, and in cache dumps."""

import base64

from pq5lab import records
from pq5lab.signer import Key, Nsec5
from support.policy import CLASSICAL, PolicyTestCase

# Each would be misread as an NSEC5 type. The first is a Microsoft WINS record.
DATA = ["00010001aa00024000", "0001000000", "000100", "01", ""]
TYPES = [records.NSEC5, records.NSEC5KEY, records.NSEC5PROOF]
NSEC5_ON = "val-nsec5: yes\n"


def rdata(reply):
    return sorted(record.to_digestable() for record in reply.message.answer[0])


class PrivateUse(PolicyTestCase):
    def foreign(self, keys):
        zone = self.zone(keys)
        data = [bytes.fromhex(text) for text in DATA]
        zone.add(records.generic(zone.name("wins"), 300, rdtype, *data) for rdtype in TYPES)
        return zone, sorted(data)

    def test_they_pass_through_a_dump_unchanged(self):
        for options, keys, verdict in (("", [CLASSICAL], "secure"), (NSEC5_ON, [], "insecure")):
            zone, data = self.foreign(keys)
            source = self.resolver(options)
            for rdtype in TYPES:
                self.assertEqual(rdata(source.ask(zone.name("wins"), rdtype)), data)
            self.assertEqual(source.ask(zone.name("wins"), "TXT").verdict, verdict)
            dump = source.control("dump_cache")
            self.assertNotIn("NSEC5", dump)
            zone.remove("wins")
            for target in (self.loaded(dump, options), self.loaded(dump, stock=True)):
                for rdtype in TYPES[:2] if options else TYPES:  # a loaded proof is cached as one
                    reply = target.ask(zone.name("wins"), rdtype)
                    self.assertEqual((reply.verdict, rdata(reply)), (verdict, data))

    def test_stock_loads_a_dump_of_an_nsec5_zone(self):
        zone, other = self.zone([Key(number=181)], Nsec5()), self.zone([CLASSICAL])
        other.add("odd NSEC3 \\# 8 010000000002aaaa")  # a hash that base32 has to pad
        source = self.resolver(NSEC5_ON)
        self.assertSecure(source.ask(zone.name("x.wild")))
        self.assertSecure(source.ask(zone.name("none")), "NXDOMAIN")
        self.assertSecure(source.ask(other.name("www")))
        source.ask(other.name("odd"), "NSEC3", cd=True)
        stock = self.loaded(source.control("dump_cache"), stock=True)
        self.assertSecure(stock.ask(other.name("www")))
        self.assertEqual(stock.stats()["total.num.cachemiss"], 0)

    def test_a_dump_of_the_first_release_loads_without_its_verdicts(self):
        zone = self.zone([])
        expected = {
            "NSEC5": (f"7 0 {'0' * 52} A RRSIG NSEC5KEY", f"00070020{'00' * 32}"),
            "NSEC5KEY": (f"1 {base64.b64encode(b'key').decode()}", f"01{b'key'.hex()}"),
            "NSEC5PROOF": (f"7 {base64.b64encode(b'pi').decode()}", f"0007{b'pi'.hex()}"),
        }
        owner = zone.name("old")
        dump = "START_RRSET_CACHE\n"
        for name, (text, _) in expected.items():
            dump += (
                f";rrset 300 1 0 10 5 pq5v1:0123456789abcdef\n{owner}\t300\tIN\t{name}\t{text}\n"
            )
        dump += "END_RRSET_CACHE\nSTART_MSG_CACHE\n"
        dump += f"msg {owner} IN NSEC5KEY 33152 1 300 5 1 0 0 -1 \n{owner} IN NSEC5KEY 0\n"
        dump += "END_MSG_CACHE\nEOF\n"
        for options in ("", NSEC5_ON):
            unbound = self.loaded(dump, options)
            for _, start in expected.values():
                self.assertIn(start.upper(), unbound.control("dump_cache"))
            reply = unbound.ask(owner, "NSEC5KEY")
            self.assertEqual((reply.verdict, rdata(reply)), ("insecure", [b"\1key"]))

    def test_they_have_names_only_under_the_option(self):
        data = 'local-data: "wins. TYPE65281 \\# 2 0102"\nlog-queries: yes\n'
        for options, text in (("", "TYPE65281\t\\# 2 0102"), (NSEC5_ON, "NSEC5KEY\t1 Ag==")):
            unbound = self.resolver(options + data)
            unbound.control("dump_cache")
            self.assertIn(text, unbound.control("list_local_data"))
            unbound.ask("wins.", "NSEC5KEY")
            self.assertIn(f"wins. {text.split()[0]} IN", unbound.log())

    def test_they_are_ordinary_data_in_policy_zones_and_auth_zones(self):
        apex = "@ 300 SOA ns h 1 1 1 1 1\n@ 300 NS ns\n@ 300 TYPE65281 \\# 2 0102\n"
        policy = self.file(f"$ORIGIN rpz.\n{apex}wins 300 TYPE65280 \\# 9 {DATA[0]}\n")
        copy = self.file(f"$ORIGIN copy.\n{apex}")
        unbound = self.resolver(
            'module-config: "respip validator iterator"\n'
            f'rpz:\nname: "rpz."\nzonefile: "{policy}"\n'
            f'auth-zone:\nname: "copy."\nzonefile: "{copy}"'
        )
        self.assertEqual(rdata(unbound.ask("wins.", "NSEC5")), [bytes.fromhex(DATA[0])])
        self.assertEqual(rdata(unbound.ask("copy.", "NSEC5KEY")), [b"\1\2"])
        self.assertNotIn("NSEC5", unbound.log())

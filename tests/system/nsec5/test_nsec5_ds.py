"""Denying a DS under NSEC5, which is what makes a child zone unsigned."""

import dataclasses
import time

from pq5lab import records
from pq5lab.server import tamper
from pq5lab.signer import Nsec3, Nsec5
from support.nsec5 import (
    NSEC_MISSING,
    Nsec5TestCase,
    append_authority,
    count,
)


class DsDenials(Nsec5TestCase):
    def stripped_child(self, parent, forged_denial):
        """A signed child, which its parent's server passes off as unsigned."""
        child = self.zone(origin=parent.name("child"))
        child.hook = tamper.strip_signatures

        def deny_ds(x):
            x.remove("DS")
            if x.asks("child", "DS"):
                x.deny("NOERROR", forged_denial(child))

        parent.hook = deny_ds
        return child

    def test_the_very_first_query_may_be_for_an_unsigned_child(self):
        for opt_out in (False, True):
            zone = self.zone(denial=Nsec5(opt_out=opt_out))
            self.unsigned_child(zone, "deep.unsigned")
            self.assertInsecure(self.ask(zone, "a.deep.unsigned"))
            self.assertEqual(len(self.served(zone, "@", "NSEC5KEY")), 1)

    def test_a_signed_child_below_an_empty_non_terminal_stays_secure(self):
        parent = self.zone(denial=Nsec5(opt_out=True))
        child = self.zone(origin=parent.name("child.empty"))
        self.assertSecure(self.ask(child, "www"))
        child.hook = tamper.strip_signatures
        self.assertBogus(self.ask(child, "leaf.empty"), "no signatures")

    def test_a_forged_nsec5_cannot_deny_ds(self):
        parent = self.zone()

        def without_ds(_):
            link = dataclasses.replace(parent.chain().link("child"), types=[records.to_type("NS")])
            return [parent.denial.record(link), *parent.chain().evidence("child")[1:]]

        child = self.stripped_child(parent, without_ds)
        self.assertBogus(self.ask(child, "www"), "an NSEC5 does not verify")

    def test_the_childs_own_nsec5_cannot_deny_its_ds(self):
        child = self.stripped_child(self.zone(), lambda child: child.chain().evidence("@"))
        self.assertBogus(self.ask(child, "www"), "an NSEC5 does not verify")

    def test_the_apex_record_alone_cannot_deny_ds_under_opt_out(self):
        parent = self.zone(denial=Nsec5(opt_out=True))
        child = self.stripped_child(parent, lambda _: parent.chain().evidence("@"))
        self.assertBogus(self.ask(child, "www"), "NSEC5PROOF is missing", NSEC_MISSING)

    def test_proofs_alone_cannot_deny_ds(self):
        parent = self.zone()
        child = self.stripped_child(parent, lambda _: parent.chain().proofs("child"))
        self.assertBogus(self.ask(child, "www"), "no DNSSEC records")

    def test_a_name_that_is_no_delegation_cannot_be_made_unsigned(self):
        zone = self.zone()
        zone.hook = lambda x: x.asks("www", "A") and tamper.strip_signatures(x)
        self.assertBogus(self.ask(zone, "www"), "no signatures")

    def test_an_unsigned_child_is_proven_once(self):
        zone = self.zone()
        self.unsigned_child(zone)
        self.assertInsecure(self.ask(zone, "a.unsigned"))
        judged = count(self.resolver, "num.nsec5.secure")
        time.sleep(1.1)  # a lifetime of zero ends with the second
        for number in range(5):
            self.assertInsecure(self.ask(zone, f"b{number}.unsigned"))
        self.assertEqual(count(self.resolver, "num.nsec5.secure"), judged)

    def test_a_leftover_nsec5_does_not_spoil_an_nsec3_denial(self):
        zone, nsec5 = self.zone(denial=Nsec3()), Nsec5()
        zone.publish(nsec5)
        self.unsigned_child(zone)
        chain = zone.chain(nsec5)

        def mix(x):
            if x.asks("unsigned", "DS"):
                append_authority(x, chain.signed(chain.link("@")))
            else:
                x.remove("NSEC3")  # or the referral alone would deny the DS

        zone.hook = mix
        self.assertInsecure(self.ask(zone, "a.unsigned"))
        self.assertEqual(len(self.served(zone, "unsigned", "DS")), 1)

    def test_a_zone_may_move_from_nsec3_to_nsec5_and_back(self):
        zone, nsec5 = self.zone(denial=Nsec3()), Nsec5()
        zone.publish(nsec5)
        for number, denial in enumerate([zone.denial, nsec5, zone.denial]):
            zone.denial = denial
            self.unsigned_child(zone, f"child{number}")
            self.assertSecure(self.ask(zone, f"nx{number}"), "NXDOMAIN")
            self.assertInsecure(self.ask(zone, f"a.child{number}"))

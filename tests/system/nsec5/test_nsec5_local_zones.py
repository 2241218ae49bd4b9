"""NSEC5 zones of which the resolver holds a copy: auth-zone and rpz."""

import dns.zone

from support.nsec5 import Nsec5TestCase, count


class LocalZones(Nsec5TestCase):
    def with_copy(self, clause, zone, options=""):
        path = self.lab.folder("zone") / "zone"
        path.write_text(zone.to_text())
        return f'{clause}:\nname: "{zone.origin}"\nzonefile: "{path}"\n{options}'

    def test_an_auth_zone_warns_and_its_denials_never_validate(self):
        zone = self.zone()
        resolver = self.another_resolver(self.with_copy("auth-zone", zone, "for-downstream: no"))
        self.assertIn(f"auth-zone {zone.origin} uses NSEC5", resolver.log())
        self.assertSecure(self.ask(zone, "www", resolver=resolver))
        self.assertBogus(self.ask(zone, "nx", resolver=resolver), "no DNSSEC records")
        self.assertBogus(self.ask(zone, "x.wild", resolver=resolver), "wildcard proof failed")

    def test_zonemd_cannot_be_shown_absent_but_can_be_checked(self):
        for present, outcome in [
            (False, "ZONEMD verification failed"),
            (True, "ZONEMD verification successful"),
        ]:
            zone = self.zone()
            if present:
                add_zonemd(zone)
            anchor = f'verbosity: 4\ntrust-anchor: "{zone.find("@", "DNSKEY").to_text()}"\n'
            resolver = self.another_resolver(
                anchor + self.with_copy("auth-zone", zone, "zonemd-check: yes")
            )
            resolver.process.wait_for_log(outcome)
            reply = self.ask(zone, "www", resolver=resolver)
            expected = ("NOERROR", ["192.0.2.1"]) if present else ("SERVFAIL", [])
            self.assertEqual((reply.rcode, reply.answers()), expected)

    def test_a_signed_policy_zone_makes_no_policy_of_its_chain(self):
        target = self.zone()
        policy = self.zone(f"www.{target.origin.to_text(True)} CNAME .")
        options = 'module-config: "respip validator iterator"\n' + self.with_copy("rpz", policy)
        resolver = self.another_resolver(options)
        self.assertInsecure(self.ask(target, "www", resolver=resolver), "NXDOMAIN")
        label = policy.chain().records()[0].name[0].decode()
        self.ask(target, f"{label}.", "NSEC5", resolver)
        self.assertEqual(count(resolver, "num.rpz.action."), 1)


def add_zonemd(zone):
    """The chain must list the type before the digest is taken."""
    zone.add(f"@ ZONEMD 1 1 1 {'00' * 48}")
    parsed = dns.zone.from_text(zone.to_text(), zone.origin, relativize=False)
    zone.remove("@", "ZONEMD")
    zone.add(f"@ ZONEMD {parsed.compute_digest(1)}")

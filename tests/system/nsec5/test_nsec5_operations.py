"""NSEC5 through reloads, cache dumps, cachedb and the library."""

from pq5lab.programs import locations, process
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, world_options
from pq5lab.signer import Key, Zone
from support import fresh_origin, redis
from support.nsec5 import DATA, Nsec5TestCase, count


class Control(Nsec5TestCase):
    def test_every_kind_of_reload(self):
        zone = self.zone()
        for command in ("reload", "reload_keep_cache", "fast_reload") * 2:
            self.resolver.reload(command)
            self.assertEveryShapeSecure(zone)
            self.assertSecure(self.ask(zone, fresh_origin().rstrip(".")), "NXDOMAIN")

    def test_a_reload_while_the_key_is_awaited(self):
        zone = self.zone()
        zone.hook = lambda x: x.asks("@", "NSEC5KEY") and setattr(x, "drop", True)
        with self.assertRaises(TimeoutError):
            self.ask(zone, "nx", timeout=0.01)
        process.wait_until(lambda: self.served(zone, "@", "NSEC5KEY"), "the key lookup")
        self.resolver.reload()
        zone.hook = None
        self.assertSecure(self.ask(zone, "nx"), "NXDOMAIN")

    def test_a_lookup_names_the_types_and_a_dump_loads_again(self):
        zone, resolver = self.zone(), self.another_resolver()
        before = self.ask(zone, "x.wild", resolver=resolver)
        self.assertEveryShapeSecure(zone, resolver)
        dump = resolver.control("dump_cache")
        tag, apex = zone.denial.tag, zone.origin
        text = "\n" + resolver.control("cache_lookup", "+t", str(apex))
        self.assertRegex(
            text, rf"\n[0-9a-v]{{52}}\.{apex}\s+\d+\s+IN\s+NSEC5\s+{tag} 0 [0-9a-v]{{52}} NS SOA"
        )
        self.assertRegex(text, rf"\n{apex}\s+\d+\s+IN\s+NSEC5KEY\s+1 \S{{88}}\n")
        self.assertRegex(text, rf"\nx.wild.{apex}\s+\d+\s+IN\s+NSEC5PROOF\s+{tag} \S{{108}}\n")

        restarted, asked = self.another_resolver(), len(self.served(zone))
        restarted.control("load_cache", stdin=dump)
        after = self.ask(zone, "x.wild", resolver=restarted)
        self.assertSecure(after)
        self.assertEqual(after.message.authority, before.message.authority)
        self.assertEqual(len(self.served(zone)), asked)
        self.assertEveryShapeSecure(zone, self.forwarder_to(restarted))

    def test_the_types_are_read_by_name(self):
        label = "000g40o40k30e209185go38e1s8124gj2gahc5oo34d1m70t3ofg"
        rdatas = {
            f"NSEC5 258 2 {label.upper()} A NSEC5KEY": "01020220"
            + bytes(range(32)).hex()
            + "000140ff0140",
            f"nsec5 258 0 {label}": "01020020" + bytes(range(32)).hex(),
            "NSEC5KEY 2 AQID": "02010203",
            "NSEC5PROOF 258 AQID": "0102010203",
        }
        for number, (text, wire) in enumerate(rdatas.items()):
            self.resolver.control("local_data", f"r{number}.example. {text}")
            (rrset,) = self.resolver.ask(f"r{number}.example.", text.split()[0]).message.answer
            self.assertEqual(rrset[0].data.hex(), wire)
            self.assertIn(
                text.lower(), self.resolver.control("list_local_data").lower().replace("\t", " ")
            )


class Fleet(Nsec5TestCase):
    def test_two_resolvers_share_denials_and_post_quantum_answers(self):
        zone = self.zone()
        quantum = self.tree.add(Zone(fresh_origin(), DATA, [Key("mldsa44", 183)], zone.denial))
        shared = "qname-minimisation: no\n" + redis.shared_cache(self.lab)
        first = self.another_resolver(shared)
        for each in (zone, quantum):
            self.assertEveryShapeSecure(each, first)
            self.assertSecure(self.ask(each, "leaf.empty", resolver=first))
        first.stop()

        second, asked = self.another_resolver(shared), len(self.tree.server(zone).log)
        for each in (zone, quantum):
            self.assertEveryShapeSecure(each, second)
            self.assertSecure(self.ask(each, "leaf.empty", resolver=second))
        self.assertEqual([x.query.question for x in self.tree.server(zone).log[asked:]], [])
        self.assertGreater(count(second, "num.vrf.verify."), 0)


class Library(Nsec5TestCase):
    def test_unbound_host_tells_secure_from_bogus(self):
        zone, folder, world = self.zone(), self.lab.folder("host"), self.tree.world()
        self.unsigned_child(zone)
        zone.hook = lambda x: x.asks("forged") and x.remove("NSEC5PROOF")
        (folder / "hints").write_text(world.hints)
        settings = (
            f'server:\nroot-hints: "{folder}/hints"\ndo-not-query-localhost: no\ndo-ip6: no\n'
        )
        (folder / "conf").write_text(
            settings + PQ5_OPTIONS + PATIENT_OPTIONS + world_options(world)
        )
        for name, expected in [
            ("nx", r"NXDOMAIN\)\. \(secure\)"),
            ("x.wild", r"192.0.2.3 \(secure\)"),
            ("a.unsigned", r"192.0.2.9 \(insecure\)"),
            ("forged", r"(?s)BOGUS.*NSEC5PROOF is missing"),
        ]:
            command = [locations.staged("unbound-host"), "-C", folder / "conf", "-v", "-t", "A"]
            self.assertRegex(process.run([*command, str(zone.name(name))]).stdout, expected)

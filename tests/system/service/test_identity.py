"""What the installed resolver says that it is, and what it does with no configuration of ours."""

import os
import re
from pathlib import Path

from pq5lab.programs import locations, process
from pq5lab.server import tamper
from pq5lab.signer import Key, Nsec5
from support import CHECKOUT
from support.policy import PolicyTestCase

VERSION = re.search(r"AC_INIT\(\[pq5\], \[(.*?)\]", (CHECKOUT / "configure.ac").read_text())[1]


class Versions(PolicyTestCase):
    def test_unbound_names_pq5_and_liboqs(self):
        lines = process.run([locations.staged("unbound"), "-V"]).stdout.splitlines()
        stock = process.run([locations.stock("unbound"), "-V"]).stdout.splitlines()
        self.assertEqual(lines[0], stock[0])
        self.assertRegex(lines[lines.index(f"pq5 {VERSION}") + 1], r"^liboqs \d+\.\d+\.\d+")

    def test_no_program_sends_bugs_to_nlnet_labs(self):
        tools = [f"unbound-{tool} -h" for tool in ("anchor", "checkconf", "control", "host")]
        for name, option in map(str.split, ["unbound -V", "unbound -h", *tools]):
            text = process.run([locations.staged(name), option], check=False).stdout
            self.assertEqual(
                re.findall("Report bugs to (.*)", text), ["the maintainers of pq5; see pq5(7)"]
            )
        self.assertIn("REPORTING BUGS", (locations.stage() / "share/man/man7/pq5.7").read_text())

    def test_status_and_the_log_add_to_what_stock_says(self):
        ours, stock = self.resolver(), self.resolver(stock=True)
        lines, stock_lines = (
            re.sub(r"(pid|uptime:) \d+", "", u.control("status")) for u in (ours, stock)
        )
        self.assertEqual(lines.replace(f"plugin: pq5 {VERSION}\n", ""), stock_lines)
        self.assertNotEqual(lines, stock_lines)
        start = re.search("start of service.*", stock.log())[0]
        self.assertIn(f"{start} With pq5 {VERSION}.", ours.log())


class InstalledConfiguration(PolicyTestCase):
    def test_it_trusts_the_real_root_and_so_refuses_ours(self):
        target = self.lab.folder("install")
        tree = Path(os.environ["PQ5_TESTBOUND"]).parent
        script = [CHECKOUT / "scripts/lib/install-config", tree, locations.stage() / "share/pq5"]
        process.run(["env", f"DESTDIR={target}", *script])
        (config,) = target.rglob("unbound.conf")
        zone = self.zone([Key()])
        unbound = self.resolver(f'include: "{config}"\nusername: ""', anchors=[])
        self.assertBogus(unbound.ask(zone.name("www")), "trust anchor")
        anchor = (locations.stage() / "share/pq5/root.key").read_text()
        self.assertEqual(re.findall(r"(?m)^\. IN DS (\d+) 8 2 \w{64}$", anchor), ["20326", "38696"])

        config.write_text("# edited\n")
        process.run(["env", f"DESTDIR={target}", *script])
        self.assertEqual(config.read_text(), "# edited\n")


class OwnArithmetic(PolicyTestCase):
    def libraries(self, unbound):
        return {line.split()[2] for line in unbound.control("list_algorithms").splitlines()}

    def test_the_libraries_take_over_and_give_the_same_verdicts(self):
        schemes = ["rsasha256", "ecdsap256sha256", "ed25519", "mldsa44"]
        zones = [self.zone([Key(scheme)]) for scheme in schemes]
        zones.append(self.zone([Key(number=181)], Nsec5()))
        unbound = self.resolver("val-nsec5: yes\nval-own-arithmetic: no")
        self.assertLessEqual(
            self.libraries(unbound), {"OpenSSL", "libsodium", "liboqs", "unbound", "-"}
        )
        for zone in zones:
            zone.hook = lambda x: x.asks("stripped") and tamper.flip_signatures(x)
            self.assertSecure(unbound.ask(zone.name("www")))
            self.assertSecure(unbound.ask(zone.name("none")), "NXDOMAIN")
            self.assertBogus(unbound.ask(zone.name("stripped")), ede=6)

    def test_it_changes_while_running(self):
        zone, unbound = self.zone([Key()]), self.resolver()
        default = self.libraries(unbound)
        self.assertIn("pq5", default)
        self.assertSecure(unbound.ask(zone.name("www")))
        for _ in range(2):
            unbound.control("set_option", "val-own-arithmetic:", "no")
        self.assertNotIn("pq5", self.libraries(unbound))
        self.assertSecure(unbound.ask(zone.name("stripped")))
        unbound.reload()
        self.assertEqual(self.libraries(unbound), default)

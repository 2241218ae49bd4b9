"""val-timing-log and the traffic counters, on the real resolver."""

import json
import os
import resource
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import dns.message
import dns.rcode
import dns.rdatatype

from pq5lab.programs import locations, process
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from pq5lab.server import tamper
from pq5lab.server.hierarchy import World
from pq5lab.signer import Key, Nsec3, Nsec5, Zone
from support import LabTestCase

DATA = "www A 192.0.2.1\nbad A 192.0.2.2\n*.any A 192.0.2.3\n"
DROPPED = "num.timing.dropped"


def read_records(path):
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text[: text.rfind("\n") + 1].splitlines()]


class TimingTestCase(LabTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.plain = cls.tree.add(Zone("plain.", DATA + "out CNAME www.unsigned."))
        cls.plain.hook = lambda x: x.asks("bad", "A") and tamper.flip_signatures(x)
        cls.tree.add(Zone("unsigned.", DATA + "in CNAME www.plain.", keys=[]))

    def start(self, options="", path=None, **settings):
        self.path = path or self.lab.folder("log") / "timing.jsonl"
        self.unbound = self.start_unbound(
            f'{PQ5_OPTIONS}val-timing-log: "{self.path}"\n{options}', **settings
        )
        self.addCleanup(self.unbound.stop)

    def record(self, name, rdtype="A"):
        """Ask, and wait for the one record of that question."""

        def found():
            return [
                r for r in read_records(self.path) if (r["qname"], r["qtype"]) == (name, rdtype)
            ]

        self.reply = self.unbound.ask(name, rdtype)
        process.wait_until(found, f"the record of {name}")
        (record,) = found()
        self.assertGreaterEqual(record["validate_ns"], record["sig_ns"] + record["vrf_ns"])
        self.assertEqual(len(record["checks"]), record["sig_checks"] + record["vrf_checks"])
        self.assertEqual(
            sum(c["ns"] for c in record["checks"]), record["sig_ns"] + record["vrf_ns"]
        )
        return record

    def assertFields(self, record, **expected):
        self.assertEqual({name: record[name] for name in expected}, expected, record)

    def ask_many(self, prefix, count):
        names = [f"{prefix}{n}.any.unsigned." for n in range(count)]
        with ThreadPoolExecutor(8) as pool:
            for reply in pool.map(self.unbound.ask, names):
                self.assertInsecure(reply)
        return names


class Records(TimingTestCase):
    def test_cold_record_holds_the_chain_and_a_warm_one_does_not(self):
        self.start()
        before = time.time()
        cold = self.record("www.plain.")
        self.assertSecure(self.reply)
        (exchange,) = self.tree.server(self.plain).queries("www.plain.", "A")[-1:]
        self.assertFields(
            cold,
            version=1,
            rcode="NOERROR",
            zone="plain.",
            verdict="secure",
            reason=None,
            algorithm="ecdsap256sha256",
            denial=None,
            sig_checks=4,  # both DNSKEY sets, the DS and the answer
            vrf_checks=0,
            vrf_ns=0,
            bytes=len(exchange.response.to_wire()),
            transport="udp",
        )
        self.assertTrue(before <= cold["time"] <= time.time())
        self.assertGreater(cold["sig_ns"], 4 * 5_000)
        self.assertFields(self.record("bad.plain.", "TXT"), sig_checks=2, denial="nsec")

    def test_each_check_is_booked_to_its_own_scheme(self):
        self.tree.add(Zone("up.", "", [Key("rsasha256")]))
        self.tree.add(Zone("down.up.", DATA, [Key("mldsa44", 183)], Nsec5("p256")))
        self.start()

        def checks(*question):
            return [(c["role"], c["scheme"], c["key"]) for c in self.record(*question)["checks"]]

        self.assertEqual(
            checks("www.down.up."),
            [
                ("dnskey", "ecdsap256sha256", "cold"),
                ("ds", "ecdsap256sha256", "prepared"),
                ("dnskey", "rsasha256", "cold"),
                ("ds", "rsasha256", "prepared"),
                ("dnskey", "mldsa44", "cold"),
                ("answer", "mldsa44", "prepared"),
            ],
        )
        self.assertEqual(
            {check[:2] for check in checks("no.down.up.")},
            {("denial", "mldsa44"), ("dnskey", "mldsa44"), ("vrf", "vrf-p256")},
        )
        self.assertEqual([check[0] for check in checks("up.", "SOA")], ["answer"])

    def test_a_key_in_heavy_use_becomes_hot(self):
        hosts = "".join(f"h{n} A 192.0.2.1\n" for n in range(60))
        self.tree.add(Zone("busy.", hosts, [Key("mldsa44")]))
        self.start()
        for n in range(59):
            self.assertSecure(self.unbound.ask(f"h{n}.busy."))
        self.assertEqual([check["key"] for check in self.record("h59.busy.")["checks"]], ["hot"])

    def test_the_lookups_add_up_to_what_the_servers_sent(self):
        large = self.tree.add(Zone("large.", DATA, [Key("mldsa44")]))
        servers = {self.tree.server("."), self.tree.server(large)}
        for server in servers:
            server.log.clear()
        self.start("tcp-upstream: yes")
        with ThreadPoolExecutor(3) as pool:
            for reply in pool.map(self.unbound.ask, ["www.large.", "bad.large.", "www.plain."]):
                self.assertSecure(reply)
        self.unbound.stop()
        sizes = [len(x.response.to_wire(max_size=65535)) for one in servers for x in one.log]
        fields = ("lookup_bytes", "lookup_responses", "lookup_tcp_responses")
        self.assertEqual(
            [sum(record[name] for record in read_records(self.path)) for name in fields],
            [sum(sizes), len(sizes), len(sizes)],
        )

    def test_a_lookup_that_fails_before_validation_has_a_record(self):
        lame = self.tree.add(Zone("lame.", DATA))
        lame.hook = lambda x: x.response.set_rcode(dns.rcode.REFUSED)
        self.start()
        record = self.record("www.lame.")
        self.assertEqual(self.reply.rcode, "SERVFAIL")
        self.assertFields(record, verdict="failed", rcode="SERVFAIL", zone="lame.", checks=[])
        self.assertIn("REFUSED", record["reason"])
        self.assertGreater(record["lookup_responses"], 1)

    def test_a_lookup_that_is_dropped_has_a_record(self):
        silent = self.tree.add(Zone("silent.", DATA))
        silent.hook = lambda x: setattr(x, "delay", 3)
        self.start()
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            link.sendto(dns.message.make_query("www.silent.", "A").to_wire(), self.unbound.endpoint)
        process.wait_until(lambda: self.unbound.stats()["total.num.cachemiss"], "the question")
        self.unbound.stop()
        (record,) = read_records(self.path)
        self.assertFields(record, qname="www.silent.", verdict="failed", rcode=None)

    def test_cache_hit_writes_nothing(self):
        self.start()
        for _ in range(3):
            self.assertSecure(self.unbound.ask("www.plain."))
        self.unbound.stop()
        self.assertEqual([r["qname"] for r in read_records(self.path)], ["www.plain."])

    def test_schemes_and_denials(self):
        self.tree.add(Zone("rsa.", DATA, [Key("rsasha256")], Nsec3()))
        self.tree.add(Zone("pq.", DATA, [Key(), Key("mldsa44")], Nsec3()))
        self.tree.add(Zone("five.", DATA, [Key("ed25519", 182)], Nsec5("p256")))
        self.start()
        self.assertFields(
            self.record("no.rsa."), rcode="NXDOMAIN", algorithm="rsasha256", denial="nsec3"
        )
        self.assertFields(self.record("x.any.rsa."), rcode="NOERROR", denial="nsec3")
        large = self.record("www.pq.")
        self.assertFields(large, verdict="secure", algorithm="mldsa44", transport="tcp")
        self.assertGreater(large["bytes"], 2420)
        denied = self.record("no.five.")
        self.assertFields(
            denied, verdict="secure", algorithm="ed25519", denial="nsec5", vrf_checks=2
        )
        self.assertGreater(denied["vrf_ns"], 2 * 5_000)
        self.assertFields(self.record("other.five."), denial="nsec5", vrf_checks=1)

    def test_scheme_is_named_when_every_signature_was_verified_earlier(self):
        self.tree.add(Zone("dual.", DATA, [Key(), Key("mldsa44")]))
        self.start("aggressive-nsec: no")
        self.record("no1.dual.")
        self.assertFields(self.record("no2.dual."), sig_checks=0, sig_ns=0, algorithm="mldsa44")

    def test_bogus_record_adds_up_the_retries(self):
        self.start("val-max-restart: 2")
        self.record("www.plain.")
        record = self.record("bad.plain.")
        self.assertBogus(self.reply)
        self.assertFields(record, verdict="bogus", zone="plain.", algorithm=None, sig_checks=3)
        self.assertIn("signature crypto failed", record["reason"])

    def test_permissive_mode_hides_nothing(self):
        self.start("val-permissive-mode: yes")
        self.assertFields(self.record("bad.plain."), verdict="bogus")
        self.assertInsecure(self.reply)

    def test_what_is_not_secure_has_a_reason(self):
        self.tree.add(Zone("off.", DATA, [Key("ed448")]))
        self.tree.add(Zone("spared.", DATA))
        self.tree.add(Zone("optout.", DATA, denial=Nsec3(opt_out=True)))
        self.start("val-algorithm: 16 off\ndomain-insecure: spared.")
        for name, zone, reason in [
            ("www.unsigned.", "unsigned.", "no usable DS"),
            ("out.plain.", "unsigned.", "no usable DS"),
            ("in.unsigned.", "unsigned.", "no usable DS"),
            ("www.off.", "off.", "algorithm 16"),
            ("www.spared.", "spared.", "switched off"),
            ("no.optout.", "optout.", "opt-out"),
        ]:
            with self.subTest(name):
                record = self.record(name)
                self.assertFields(record, verdict="insecure", zone=zone, algorithm=None)
                self.assertIn(reason, record["reason"])

    def test_without_a_trust_anchor(self):
        world = self.tree.world()
        self.start(world=World(world.root, [], world.stubs))
        record = self.record("www.unsigned.")
        self.assertFields(record, verdict="indeterminate", zone="unsigned.", sig_checks=0)
        self.assertIn("trust anchor", record["reason"])

    def test_waiting_for_a_late_server_is_not_counted(self):
        late = self.tree.add(Zone("late.", DATA))
        self.start()
        self.record("www.plain.")
        # The wait for the DNSKEY set falls between two stretches of validation.
        late.hook = lambda x: x.asks(rdtype="DNSKEY") and setattr(x, "delay", 2)
        record = self.record("www.late.")
        self.assertFields(record, verdict="secure", sig_checks=3)
        self.assertLess(record["validate_ns"], 2_000_000_000)

    def test_hostile_names_stay_text(self):
        self.start()
        name = '\\"\\\\\\010\\255}.any.plain.'
        self.assertFields(self.record(name, "TYPE4321"), verdict="secure")

    def test_traffic_counters_match_what_the_servers_saw(self):
        servers = {self.tree.server("."), self.tree.server(self.plain)}
        for server in servers:
            server.log.clear()
        self.start()
        for name in ("www.plain.", "no.plain.", "www.unsigned.", "www.plain."):
            self.unbound.ask(name)
        stats = self.unbound.stats()
        self.unbound.stop()
        signatures = [
            sum(len(r) for s in x.response.sections for r in s if r.rdtype == dns.rdatatype.RRSIG)
            for server in servers
            for x in server.log
        ]
        expected = {
            "queries": len(signatures),
            "responses": len(signatures),
            "signed": sum(count > 0 for count in signatures),
            "signatures": sum(signatures),
            "verified": sum(r["sig_checks"] for r in read_records(self.path)),
        }
        self.assertEqual({name: stats[f"num.upstream.{name}"] for name in expected}, expected)
        self.assertLess(expected["signed"], expected["responses"])


class File(TimingTestCase):
    def test_threads_write_whole_lines_and_stopping_loses_none(self):
        self.start("num-threads: 4\nqname-minimisation: no")
        names = self.ask_many("t", 400)
        self.unbound.stop()
        self.assertTrue(self.path.read_text().endswith("}\n"))
        self.assertCountEqual([r["qname"] for r in read_records(self.path)], names)

    def test_log_reopen_and_reload(self):
        self.start("num-threads: 2")
        self.unbound.ask("www.plain.")
        rotated = self.path.rename(self.path.with_suffix(".1"))
        self.unbound.control("log_reopen")
        self.unbound.ask("www.unsigned.")
        self.unbound.reload()
        self.unbound.ask("no.plain.")
        self.unbound.stop()
        self.assertEqual([r["qname"] for r in read_records(rotated)], ["www.plain."])
        self.assertEqual(
            [r["qname"] for r in read_records(self.path)], ["www.unsigned.", "no.plain."]
        )

    def test_chroot(self):
        if os.geteuid() != 0:
            self.skipTest("chroot needs root or a user namespace")
        # The control socket and the configuration stay where they are.
        jail = self.lab.directory
        with mock.patch.dict(os.environ, LSAN_OPTIONS="detect_leaks=0"):  # it needs /proc
            self.start(f'chroot: "{jail}"')
        self.record("www.plain.")
        self.path.unlink()
        self.unbound.control("log_reopen")
        self.assertFields(self.record("no.plain."), verdict="secure")
        self.assertEqual(os.readlink(f"/proc/{self.unbound.process.pid}/root"), str(jail))

    def test_full_disk(self):
        self.start(path="/dev/full")
        self.ask_many("f", 20)
        process.wait_until(lambda: self.unbound.stats()[DROPPED] == 20, "the count of drops")
        self.assertEqual(self.unbound.log().count("No space left on device"), 1)

    def test_disk_that_fills_up_keeps_whole_lines_and_recovers(self):
        self.start("verbosity: 0")
        pid, unlimited = self.unbound.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (2000, unlimited))
        self.ask_many("d", 20)
        process.wait_until(
            lambda: self.unbound.stats()[DROPPED] + len(read_records(self.path)) == 20, "the drops"
        )
        self.assertGreater(self.unbound.stats()[DROPPED], 0)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        self.assertFields(self.record("www.plain."), verdict="secure")

    def test_pipe_without_a_reader_and_with_one_that_does_not_read(self):
        pipe = self.lab.folder("pipe") / "timing"
        os.mkfifo(pipe)
        self.start("qname-minimisation: no", pipe)
        self.ask_many("p", 5)
        process.wait_until(lambda: self.unbound.stats()[DROPPED] == 5, "the count of drops")
        self.assertIn("the pipe has no reader", self.unbound.log())
        with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            self.ask_many("q", 300)
            process.wait_until(lambda: self.unbound.stats()[DROPPED] > 5, "the pipe to fill")
            self.unbound.stop()
            records = [json.loads(line) for line in reader.read().splitlines()]
        self.assertTrue(50 < len(records) < 300, len(records))

    def test_checkconf_names_a_missing_directory(self):
        config = self.lab.folder("conf") / "unbound.conf"
        config.write_text(
            'server:\nchroot: ""\nusername: ""\ndirectory: ""\npidfile: ""\n'
            f'val-timing-log: "{config.parent}/missing/log"\n'
        )
        done = process.run([locations.staged("unbound-checkconf"), config], check=False)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("val-timing-log: the directory of", done.stderr)

    def test_libunbound(self):
        self.start()
        self.unbound.stop()
        host = locations.staged("unbound-host")
        done = process.run([host, "-C", self.unbound.config, "-v", "-t", "A", "www.plain."])
        self.assertIn("(secure)", done.stdout)
        self.assertEqual([r["verdict"] for r in read_records(self.path)], ["secure"])

"""pq5-bench against the real programs. Nothing here depends on how fast anything is."""

import json
import subprocess
import sys
import time
from unittest import mock

import dns.rcode

from pq5lab.bench.experiments import postquantum, resolver
from pq5lab.bench.probes.cpu import CpuClock
from pq5lab.bench.session import Choices, Session
from pq5lab.bench.setups import contenders
from pq5lab.bench.setups.sites import Sites
from pq5lab.bench.setups.small_zones import SmallZones
from pq5lab.bench.traffic import dnsperf
from pq5lab.bench.traffic.load import Expected, ask_all, questions
from pq5lab.bench.traffic.workloads import Workload, in_batches
from pq5lab.errors import LabError
from pq5lab.programs import locations
from pq5lab.programs.resolvers.unbound import PQ5_OPTIONS
from pq5lab.programs.zonetools import Signing
from pq5lab.server import tamper
from pq5lab.signer import Zone
from support import LabTestCase


class Bench(LabTestCase):
    def test_a_reply_that_is_not_as_expected_ends_the_measurement(self):
        signed = self.tree.add(Zone("signed.", "www A 192.0.2.1\nbad A 192.0.2.2\ntxt TXT x"))
        signed.hook = lambda x: x.asks("bad", "A") and tamper.flip_signatures(x)
        self.tree.add(Zone("plain.", "www A 192.0.2.1", keys=[]))
        at = self.start_unbound().endpoint
        self.assertGreater(ask_all(at, questions(["www.signed."] * 40), Expected()), 40 * 100)
        for name, expected, got in [
            ("www.plain.", Expected(), "insecure"),
            ("bad.signed.", Expected(), "bogus"),
            ("txt.signed.", Expected(), "secure .NOERROR"),
            ("www.signed.", Expected(dns.rcode.NXDOMAIN), "secure .NOERROR"),
        ]:
            with self.assertRaisesRegex(LabError, f"expected {expected} .* got {got}"):
                ask_all(at, questions([name]), expected)
        with self.assertRaisesRegex(LabError, "did not deny all of 2 names"):
            dnsperf.nxdomain_rate(at, ["no.signed.", "www.signed."], self.lab.directory)

    def test_stock_unbound_validates_the_small_zones(self):
        names = []
        for scheme in ("ecdsap256sha256", "rsasha256"):
            zones = SmallZones(self.tree, f"{scheme}.", scheme)
            names += zones.add(2)
            zones.serve()
        session = Session(self.lab)
        workload = Workload("small", Expected(), in_batches(names, 2, 1))
        costs = contenders.compare(
            session, {workload: contenders.stock(session, self.tree.world())}, 2
        )
        self.assertEqual([cost > 0 for cost in costs["small", contenders.STOCK]], [True, True])

    def test_the_staged_program_reproduces_the_papers_sizes(self):
        folder = self.lab.folder("bench")
        command = [sys.executable, locations.staged("pq5-bench"), "--quick", "--rounds=1", "nsec5"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        (section,) = json.loads((folder / "pq5-bench.json").read_text())["sections"]
        self.assertEqual(section["missing"], [])
        sizes, times, ratios = (i["rows"] for i in section["items"][1:] if i["kind"] == "table")
        self.assertEqual(len(sizes), 6)
        for title, _, ours, paper, _ in sizes:
            self.assertAlmostEqual(ours, paper or ours, delta=ours / 20, msg=title)
        self.assertEqual([round(row[2]) for row in times], [0, 0, 0, 1, 1, 1])
        self.assertEqual([row[2] for row in ratios], [2.4, None])
        validation = {row[0]: row[3]["median"] for row in times}
        self.assertAlmostEqual(
            ratios[0][1]["median"],
            validation["NSEC5, P-256"] / validation["NSEC3 white lies, P-256"],
            2,
        )
        self.assertIn("NSEC3 white lies", (folder / "pq5-bench.html").read_text())

    def test_only_the_chosen_schemes_are_measured_and_no_answer_is_cached(self):
        session = Session(self.lab, quick=True, rounds=1, choices=Choices(only=["falcon512"]))
        _, costs, _, _ = postquantum.run(session)
        self.assertEqual([row[0] for row in costs.rows], ["ecdsap256sha256", "falcon512"])
        self.assertTrue(all(cell.median > 0 for row in costs.rows for cell in row[1:]))
        sites = Sites(session)
        site = sites.uncacheable(Signing("falcon512"), 1)
        pq5 = self.start_unbound(PQ5_OPTIONS, world=sites.tree.world())
        counts = []
        for name in [site.names[0]] * 2 + [f"x.{site.origin}", f"y.{site.origin}"]:
            self.assertEqual(pq5.ask(name, tcp=True).verdict, "secure")
            counts.append(pq5.stats()["num.sig.verify.falcon512"])
        self.assertEqual(counts, [2, 3, 6, 9])

    def test_offered_load_counts_answers_and_not_errors(self):
        site = Sites(Session(self.lab)).uncacheable(Signing(), 1)
        names = [site.names[0], f"no.{site.origin}", "refused."] * 4
        sent, answered = dnsperf.offer(site.server.endpoint, names, 0.5, self.lab.directory)
        self.assertTrue(0 < sent <= 24 and answered <= 16, (sent, answered))

    def test_one_thread_never_takes_more_than_a_core(self):
        busy = self.lab.spawn([sys.executable, "-c", "while True: pass"])
        self.addCleanup(busy.stop)
        late = mock.patch("time.sleep", lambda seconds, sleep=time.sleep: sleep(50 * seconds))
        with late:
            self.assertLess(CpuClock(busy.pid).core_share(0.01), 1.05)

    def test_a_librarys_scheme_is_measured_by_name(self):
        session = Session(self.lab, schemes=["oqs:cross-rsdpg-128-fast"])
        sites = Sites(session)
        (workload,) = resolver.added_workloads(session, sites, 2, 1, 2)
        pq5 = contenders.pq5(
            session, sites.tree.world(), f"{session.added_options}extended-statistics: yes"
        )
        self.assertEqual(len(contenders.compare(session, {workload: [pq5]}, 1)), 1)
        self.assertGreater(pq5.resolver.stats()["num.sig.verify.oqs:cross-rsdpg-128-fast"], 4)
        command = [sys.executable, locations.staged("pq5-bench"), "--algorithm", "oqs:ML-KEM-768"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("KEM, not a signature", done.stderr)

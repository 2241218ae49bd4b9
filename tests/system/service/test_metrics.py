"""pq5-metrics and the alerting rules, as Prometheus's promtool sees them."""

import json
import re

from pq5lab.programs import locations, process
from support.policy import DOWNGRADE, DUAL, PolicyTestCase, strip

RULES = locations.stage() / "share/pq5/alerts.yml"


def samples(text):
    return {name: float(value) for name, value in re.findall(r"(?m)^(pq5_\S+) (\S+)$", text)}


def metrics(unbound, *options):
    command = [locations.staged("pq5-metrics"), "-c", unbound.config, *options]
    return process.run(command, check=False)


class Metrics(PolicyTestCase):
    def test_every_counter_is_there_and_no_reset_clears_it(self):
        zone = strip(self.zone(DUAL), "stripped")
        unbound = self.resolver("statistics-inhibit-zero: no")
        self.assertSecure(unbound.ask(zone.name("www")))
        self.assertBogus(unbound.ask(zone.name("stripped")), DOWNGRADE)
        stats = unbound.stats()
        unbound.control("stats")
        unbound.reload()
        text = metrics(unbound).stdout
        process.run(["promtool", "check", "metrics"], stdin=text)
        found = samples(text)
        self.assertEqual(found["pq5_downgrade_refused_total"], 1)
        self.assertEqual(found['pq5_sig_verify_total{scheme="mldsa44"}'], 2)
        self.assertAlmostEqual(
            found['pq5_sig_seconds_total{scheme="mldsa44"}'], stats["time.sig.mldsa44"], 5
        )
        for name in ('vrf_verify_total{vrf="p256"}', 'budget_refused_total{budget="zone"}'):
            self.assertEqual(found[f"pq5_{name}"], 0)
        self.assertIn("pq5_mem_cache_prepared_keys_bytes", found)
        stock = self.resolver("statistics-inhibit-zero: no", stock=True).stats()
        self.assertEqual(len(found.keys() - {"pq5_up"}), len(stats.keys() - stock.keys()))

        families = {name.partition("{")[0] for name in found}
        self.assertLessEqual(set(re.findall(r"pq5_\w+", RULES.read_text())), families)

    def test_the_file_says_when_the_resolver_is_gone(self):
        unbound, file = (
            self.resolver("extended-statistics: no"),
            self.lab.folder("out") / "pq5.prom",
        )
        self.assertEqual(metrics(unbound, "-o", file).stdout, "")
        self.assertEqual(samples(file.read_text())["pq5_downgrade_refused_total"], 0)
        self.assertEqual(file.stat().st_mode & 0o777, 0o644)
        unbound.stop()
        done = metrics(unbound, "-o", file)
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot ask the resolver", done.stderr)
        self.assertEqual(samples(file.read_text()), {"pq5_up": 0})
        self.assertEqual(list(file.parent.iterdir()), [file])

    def test_stock_unbound_is_no_source(self):
        done = metrics(self.resolver(stock=True))
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("is not pq5", done.stderr)


class Alerts(PolicyTestCase):
    def test_each_fires_on_its_own_fault_and_none_on_a_healthy_resolver(self):
        healthy = {
            "pq5_up": "1x30",
            "pq5_downgrade_refused_total": "3x30",
            'pq5_budget_refused_total{budget="client"}': "0x30",
            'pq5_budget_refused_total{budget="zone"}': "0x30",
            "pq5_transport_tcp_total": "0+1000x30",
            "pq5_transport_tcp_failed_total": "0+20x30",
        }
        faults = [
            ({}, None),
            ({"pq5_up": "0x30"}, "Pq5Down"),
            ({"pq5_downgrade_refused_total": "3x25 4x5"}, "Pq5DowngradeRefused"),
            ({'pq5_budget_refused_total{budget="zone"}': "0+5x30"}, "Pq5RefusingUnderOverload"),
            ({"pq5_transport_tcp_failed_total": "0+500x30"}, "Pq5TcpFailing"),
        ]
        tests = [
            {
                "interval": "1m",
                "input_series": [{"series": s, "values": v} for s, v in (healthy | fault).items()],
                "promql_expr_test": [
                    {
                        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
                        "eval_time": "30m",
                        "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}]
                        * bool(alert),
                    }
                ],
            }
            for fault, alert in faults
        ]
        file = self.file(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
        self.assertIn("SUCCESS", process.run(["promtool", "check", "rules", RULES]).stdout)
        self.assertIn("SUCCESS", process.run(["promtool", "test", "rules", file]).stdout)

"""pq5-speed's output and command line. The figures themselves are for benchmarks to judge."""

import json
import unittest

from pq5lab.programs import locations, process

OPERATIONS = {"sign", "stock", "library", "cold", "prepared", "hot", "table"}


def speed(*arguments):
    return process.run([locations.staged("pq5-speed"), *arguments], check=False)


class Speed(unittest.TestCase):
    def test_every_kind_of_row_is_measured(self):
        expected = {
            "rsasha1": (260, 256, True),
            "rsasha256": (260, 256, True),
            "ecdsap256sha256": (64, 64, True),
            "ecdsap384sha384": (96, 96, True),
            "ed25519": (32, 64, True),
            "ed448": (57, 114, True),
            "mldsa44": (1312, 2420, False),
            "vrf-p256": (64, 81, False),
            "vrf-ed25519": (32, 80, False),
            "vrf-rsa": (260, 256, False),
        }
        done = speed("--rounds", "3", "--milliseconds", "1", *map(str.upper, expected))
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual((report["format"], report["unavailable"]), (1, []))
        found = {}
        for row in report["results"]:
            costs = row["microseconds"]
            found[row["name"]] = (row["key_size"], row["signature_size"], bool(costs["stock"]))
            self.assertEqual(set(costs), OPERATIONS)
            self.assertEqual(bool(costs["table"]), bool(row["table_bytes"]))
            for cost in filter(None, costs.values()):
                self.assertEqual(
                    sorted(cost["samples"]), [cost["min"], cost["median"], cost["max"]]
                )
                self.assertGreater(cost["min"], 0)
        self.assertEqual(found, expected)

    def test_a_bad_argument_is_named(self):
        for arguments in (["mldsa"], ["--rounds", "0"], ["--milliseconds", "5s"], ["--fast"]):
            with self.subTest(arguments):
                done = speed(*arguments)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(arguments[-1], done.stderr)

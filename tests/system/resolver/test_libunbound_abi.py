"""pq5's libunbound can replace the stock one under programs that were built for that."""

import re
import unittest

from pq5lab.programs import locations, process
from support.libunbound import exports

OURS = locations.stage()
STOCK = locations.stock("unbound").parents[1]


def soname(prefix):
    headers = process.run(["objdump", "--private-headers", prefix / "lib/libunbound.so"]).stdout
    return re.search(r"SONAME\s+(\S+)", headers)[1]


class Abi(unittest.TestCase):
    def test_the_exported_symbols_are_the_same(self):
        self.assertIn(("ub_resolve", "T"), exports(OURS))
        self.assertEqual(exports(OURS), exports(STOCK))

    def test_the_soname_is_the_same(self):
        self.assertEqual(soname(OURS), soname(STOCK))

    def test_the_public_types_and_prototypes_are_the_same(self):
        ours, stock = (
            {header.name: header.read_text() for header in (prefix / "include").iterdir()}
            for prefix in (OURS, STOCK)
        )
        self.assertIn("unbound.h", ours)
        self.assertEqual(ours, stock)

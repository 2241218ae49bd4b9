"""The package's refresh of the root's anchor before each start."""

import os
import tempfile
import unittest
from pathlib import Path

from pq5lab.programs import process
from support import CHECKOUT

SHIPPED, MADE = ". IN DNSKEY 257 3 8 c2hpcHBlZA==\n", 2000
OWN = ".\t86400\tIN\tDNSKEY\t257 3 8 b3du ;;state=2 [  VALID  ]\n"


class Refresh(unittest.TestCase):
    def test_only_a_lost_or_outdated_anchor_is_replaced(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shipped, anchor = folder / "shipped", folder / "root.key"
        shipped.write_text(SHIPPED)
        os.utime(shipped, (MADE, MADE))
        for text, written, is_kept in [
            (None, None, False),
            ("", MADE + 1, False),
            ("; autotrust trust anchor file\n;;id: . 1\n", MADE + 1, False),
            (OWN, MADE - 1, False),
            (f";;last_success: {MADE - 1} ;;date\n{OWN}", MADE + 1, False),
            (f";;last_success: {MADE + 1} ;;date\n{OWN}", MADE + 1, True),
            (OWN, MADE + 1, True),
        ]:
            with self.subTest(text=text, written=written):
                if text is not None:
                    anchor.write_text(text)
                    os.utime(anchor, (written, written))
                process.run([CHECKOUT / "debian/refresh-root-key", shipped, anchor])
                self.assertEqual(anchor.read_text(), text if is_kept else SHIPPED)

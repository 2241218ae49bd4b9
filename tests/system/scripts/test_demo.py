"""scripts/demo."""

import re
import shlex
import signal
import unittest
from pathlib import Path

from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.programs import locations, process
from pq5lab.programs.client import is_answering
from support import CHECKOUT

DEMO = CHECKOUT / "scripts/demo"


class Demo(unittest.TestCase):
    def test_honest_answers_are_secure_and_tampered_ones_bogus(self):
        output = process.run(["env", f"PQ5_STAGE={locations.stage()}", DEMO]).stdout
        rows = [re.split(r"\s{2,}", line) for line in output.splitlines()[1:]]
        verdicts = {(story.split()[0], verdict) for _, _, story, verdict, _, _ in rows}
        self.assertEqual(
            verdicts, {("honest", "secure"), ("address", "bogus"), ("record", "bogus")}
        )
        self.assertRegex(output, r"www.mldsa.example. A +mldsa44 +honest +secure +NOERROR +25\d\d")
        self.assertRegex(output, r"NSEC5 p256 +honest +secure +NXDOMAIN")

    def test_keep_prints_commands_that_work_and_cleans_up_when_stopped(self):
        with Lab() as lab:
            demo = lab.spawn([DEMO, "--keep"], env={"PQ5_STAGE": str(locations.stage())})
            demo.wait_for_log("Ctrl-C")
            digs = [shlex.split(line) for line in re.findall(r"(?m)^  dig .*", demo.log())]
            replies = [process.run([*dig, "+time=30"]).stdout for dig in digs]
            self.assertEqual([" ad;" in reply for reply in replies], [True, False, True, False])
            self.assertEqual(["SERVFAIL" in reply for reply in replies], [False, True, False, True])
            folder = Path(re.search(r"logs are in (\S+)\. ", demo.log())[1])
            self.assertTrue(folder.is_dir())
            demo.signal(signal.SIGINT)
            self.assertEqual(demo.wait(), -signal.SIGINT)
            self.assertFalse(folder.exists())
            self.assertFalse(is_answering(Endpoint(digs[0][1][1:], int(digs[0][3]))))

    def test_a_bad_option_is_named(self):
        done = process.run([DEMO, "--port", "http"], check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("--port takes a port number", done.stderr)

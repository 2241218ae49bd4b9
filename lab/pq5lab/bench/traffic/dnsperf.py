"""dnsperf, for the rate at which an authoritative server denies names."""

import re
from collections.abc import Sequence
from pathlib import Path

from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.programs import locations, process

OUTSTANDING = 32
_TIMEOUT_SECONDS = 10
# At 100,000 queries a second one goes missing now and then, even on loopback.
_LOST_AT_MOST = 0.001


def nxdomain_rate(server: Endpoint, names: Sequence[str], folder: Path) -> float:
    """Asks once for each name, with DO. Raises unless every reply is NXDOMAIN."""
    questions = folder / "questions"
    questions.write_text("".join(f"{name} A\n" for name in names))
    target = ["-s", server.host, "-p", str(server.port), "-t", str(_TIMEOUT_SECONDS)]
    load = ["-D", "-n", "1", "-q", str(OUTSTANDING)]
    output = process.run([locations.system("dnsperf"), *target, *load, "-d", questions]).stdout
    rate = re.search(r"Queries per second: +([\d.]+)", output)
    denied = re.search(r"Response codes: +NXDOMAIN (\d+) \(100.00%\)$", output, re.MULTILINE)
    if not rate or not denied or int(denied[1]) < (1 - _LOST_AT_MOST) * len(names):
        raise LabError(f"{server} did not deny all of {len(names)} names:\n{output[-1000:]}")
    return float(rate[1])

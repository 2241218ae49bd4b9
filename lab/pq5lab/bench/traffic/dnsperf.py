"""dnsperf, for the rate at which an authoritative server denies names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.programs import locations, process

OUTSTANDING = 32
_TIMEOUT_SECONDS = 10
# At 100,000 queries a second one goes missing now and then, even on loopback.
_LOST_AT_MOST = 0.001


class Rates(NamedTuple):
    sent: int
    answered: int


def _run(server: Endpoint, names: Sequence[str], folder: Path, options: str) -> str:
    questions = folder / "questions"
    questions.write_text("".join(f"{name} A\n" for name in names))
    words = f"-s {server.host} -p {server.port} -D -n 1 {options}".split()
    return process.run([locations.system("dnsperf"), *words, "-d", questions]).stdout


def offer(server: Endpoint, names: Sequence[str], seconds: float, folder: Path) -> Rates:
    """Spreads the names over that time, whatever comes back."""
    load = f"-Q {round(len(names) / seconds)} -l {seconds} -S {seconds} -q 65000 -t 0.3"
    output = _run(server, names, folder, load)
    if not (sent := re.search(r"Queries sent: +(\d+)", output)):
        raise LabError(f"dnsperf gave no figures:\n{output[-1000:]}")
    answered = sum(map(int, re.findall(r"(?:NOERROR|NXDOMAIN) (\d+) \(", output)))
    # A saturated server goes on answering its backlog, so only the first interval counts.
    in_time = [float(rate) for rate in re.findall(r"^\d+\.\d+: ([\d.]+)", output, re.MULTILINE)]
    return Rates(round(int(sent[1]) / seconds), round(min([answered / seconds, *in_time[:1]])))


def nxdomain_rate(server: Endpoint, names: Sequence[str], folder: Path) -> float:
    """Asks once for each name, with DO. Raises unless every reply is NXDOMAIN."""
    output = _run(server, names, folder, f"-t {_TIMEOUT_SECONDS} -q {OUTSTANDING}")
    rate = re.search(r"Queries per second: +([\d.]+)", output)
    denied = re.search(r"Response codes: +NXDOMAIN (\d+) \(100.00%\)$", output, re.MULTILINE)
    if not rate or not denied or int(denied[1]) < (1 - _LOST_AT_MOST) * len(names):
        raise LabError(f"{server} did not deny all of {len(names)} names:\n{output[-1000:]}")
    return float(rate[1])

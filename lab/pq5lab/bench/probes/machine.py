"""What a reader needs to know of the machine and the programs to compare figures."""

import os
import platform
import re
from collections.abc import Callable
from pathlib import Path

from pq5lab.errors import LabError
from pq5lab.programs import locations, process

_FEATURES = ("avx2", "bmi2", "adx", "sha_ni", "avx512ifma", "asimd", "sha2", "sha3")
_VERSION = r"\d+\.\d+[\w.+~-]*"
_LIBRARIES = r"(?m)^Linked libs: (.*)"

# Title, how to find the program, its name, the option that prints the version, what to keep.
_PROGRAMS: list[tuple[str, Callable[[str], Path], str, str, str]] = [
    ("pq5", locations.staged, "pq5-serve", "--version", _VERSION),
    ("pq5's Unbound", locations.staged, "unbound", "-V", _VERSION),
    ("pq5's libraries", locations.staged, "unbound", "-V", _LIBRARIES),
    ("Stock Unbound", locations.stock, "unbound", "-V", _VERSION),
    ("Stock Unbound's libraries", locations.stock, "unbound", "-V", _LIBRARIES),
    ("BIND", locations.system, "named", "-v", _VERSION),
    ("Knot Resolver", locations.system, "kresd", "--version", _VERSION),
    ("PowerDNS Recursor", locations.system, "pdns_recursor", "--version", _VERSION),
    ("PowerDNS", locations.system, "pdns_server", "--version", _VERSION),
    ("NSD", locations.system, "nsd", "-v", _VERSION),
    ("dnsperf", locations.system, "dnsperf", "-h", _VERSION),
]


def describe() -> dict[str, str]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    flags = (cpu.get("flags") or cpu.get("Features", "")).split()
    return {
        "CPU": cpu.get("model name", platform.machine()),
        "Cores": str(len(os.sched_getaffinity(0))),
        "CPU features": " ".join(feature for feature in _FEATURES if feature in flags),
        "Load at the start": f"{os.getloadavg()[0]:.1f}",
        "System": f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Linux {platform.release()}",
        **{entry[0]: found for entry in _PROGRAMS if (found := _version(*entry[1:]))},
    }


def _version(locate: Callable[[str], Path], name: str, option: str, pattern: str) -> str:
    try:
        done = process.run([locate(name), option], check=False)
    except LabError:
        return ""
    found = re.findall(pattern, done.stdout + done.stderr)
    return str(found[0]) if found else "unknown"

"""Asks the questions of the demo, and prints the verdicts."""

import argparse
import sys
import time
from dataclasses import dataclass

from pq5lab.command_line import run_program
from pq5lab.errors import LabError
from pq5lab.lab import Lab, free_port
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound
from pq5lab.programs.sample_tree import SampleTree
from pq5lab.programs.zonetools import Signing, nsec5_alias
from pq5lab.table import table


@dataclass(frozen=True)
class _Question:
    label: str
    rdtype: str
    story: str
    verdict: str


_ANSWER = _Question("www", "A", "honest", "secure")
_NXDOMAIN = _Question("nowhere", "A", "honest", "secure")
_NODATA = _Question("www", "TXT", "honest", "secure")
_WILDCARD = _Question("any.wild", "A", "honest wildcard", "secure")
_FORGED = _Question("forged", "A", "address altered", "bogus")
_HIDDEN = _Question("hidden", "TXT", "record denied", "bogus")


@dataclass(frozen=True)
class _Zone:
    label: str
    scheme: str
    questions: tuple[_Question, ...] = (_ANSWER, _FORGED)
    vrf: str = ""

    @property
    def origin(self) -> str:
        return f"{self.label}.example."

    @property
    def signing(self) -> Signing:
        return Signing(nsec5_alias(self.scheme), self.vrf) if self.vrf else Signing(self.scheme)


_ZONES = (
    _Zone("ecdsa", "ecdsap256sha256", (_ANSWER, _NXDOMAIN, _FORGED)),
    _Zone("mldsa", "mldsa44", (_ANSWER, _NXDOMAIN, _FORGED)),
    _Zone("falcon", "falcon512"),
    _Zone("dilithium", "dilithium2"),
    _Zone("sphincs", "sphincs-sha2-128f"),
    _Zone("nsec5", "ecdsap256sha256", (_NXDOMAIN, _NODATA, _WILDCARD, _HIDDEN), "p256"),
    _Zone("nsec5-ed", "ed25519", (_NXDOMAIN, _HIDDEN), "ed25519"),
    _Zone("nsec5-rsa", "rsasha256", (_NXDOMAIN, _HIDDEN), "rsa"),
    _Zone("nsec5-pq", "falcon512", (_NXDOMAIN, _HIDDEN), "p256"),
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="demo")
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    # dig could not reach into a namespace.
    with Lab(options.port or (free_port() if options.keep else None)) as lab:
        print("demo: signing the zones and starting the servers", file=sys.stderr)
        tree = SampleTree(lab)
        tree.serve({zone.origin: zone.signing for zone in _ZONES})
        resolver = Unbound(lab, tree.finish(), PQ5_OPTIONS + PATIENT_OPTIONS)
        _show(resolver)
        if options.keep:
            _suggest(resolver)
            while True:
                time.sleep(1)
                lab.check()
    return 0


def _show(resolver: Unbound) -> None:
    rows, surprises = [], []
    for zone in _ZONES:
        scheme = f"{zone.scheme}, NSEC5 {zone.vrf}" if zone.vrf else zone.scheme
        for question in zone.questions:
            name = f"{question.label}.{zone.origin}"
            reply = resolver.ask(name, question.rdtype)
            rcode = (
                "NODATA" if reply.rcode == "NOERROR" and not reply.message.answer else reply.rcode
            )
            asked = f"{name} {question.rdtype}"
            rows.append((asked, scheme, question.story, reply.verdict, rcode, reply.size))
            if reply.verdict != question.verdict:
                surprises.append(f"{asked} should be {question.verdict}, not {reply.summary()}")
    print(table(("question", "scheme", "server", "verdict", "reply", "bytes"), rows), flush=True)
    if surprises:
        raise LabError("\n".join(surprises))


def _suggest(resolver: Unbound) -> None:
    dig = f"dig @{resolver.endpoint.host} -p {resolver.endpoint.port} +dnssec +nocrypto"
    control = f"{resolver.binary.with_name('unbound-control')} -c {resolver.config}"
    lines = [
        "\nStill running. Try these in another terminal; the flag 'ad' means secure.\n",
        f"  {dig} www.mldsa.example.",
        f"  {dig} forged.mldsa.example.",
        f"  {dig} nowhere.nsec5.example.",
        f"  {dig} hidden.nsec5.example. TXT",
        f"  {control} list_algorithms",
        f"\nKeys, zones and logs are in {resolver.lab.directory}. Ctrl-C stops and removes it all.",
    ]
    print("\n".join(lines), flush=True)


if __name__ == "__main__":
    run_program("demo", main)

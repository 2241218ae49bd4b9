"""Writes the replay scenarios beside this file: scripts/python testdata/make_scenarios.py

Keys are fresh each time. Each scenario fixes the date, so its signatures never expire.
"""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

import dns.message
from dns.message import Message

from pq5lab.server import responder, tamper
from pq5lab.server.server import Exchange
from pq5lab.signer import Key, Zone

RECORDS = "www A 192.0.2.1\nforged A 192.0.2.2"
FORWARDER = "192.0.2.53"  # the harness plays it, and sends no packet


@dataclass
class Scenario:
    """The zone example., whose answer for forged.example. has lost or spoiled a signature."""

    title: str
    keys: list[Key]
    options: list[str]
    strip: bool = False
    supported: bool = True

    def text(self) -> str:
        zone = Zone("example.", RECORDS, self.keys)
        root = Zone(".", "example. NS ns.example.")
        root.add(zone.ds())
        good, forged = exchange(zone, "www", "A"), exchange(zone, "forged", "A")
        spoil = tamper.strip_signatures if self.strip else tamper.flip_signatures
        spoil(forged, self.keys[-1].number)
        served = [exchange(root, "@", "DNSKEY"), exchange(root, "example", "DS"), good]
        if self.supported:
            served += [exchange(zone, "@", "DNSKEY"), forged]
            steps = step(10, good, "AD NOERROR") + step(20, forged, "SERVFAIL", ede=6)
        else:
            steps = step(10, good, "NOERROR", ede=1) + step(20, good, "NOERROR", ede=1)
        options = [
            f'trust-anchor: "{root.ds()[0]}"',
            f'val-override-date: "{time.strftime("%Y%m%d%H%M%S", time.gmtime())}"',
            "trust-anchor-signaling: no",
            "ede: yes",
            *self.options,
        ]
        lines = ["; Written by make_scenarios.py.", "server:", *(f"\t{o}" for o in options)]
        lines += ["forward-zone:", '\tname: "."', f"\tforward-addr: {FORWARDER}", "CONFIG_END", ""]
        lines += [f"SCENARIO_BEGIN {self.title}", "", "RANGE_BEGIN 0 100", f"ADDRESS {FORWARDER}"]
        for each in served:
            head = ["MATCH opcode qtype qname", "ADJUST copy_id", "REPLY QR RD RA NOERROR"]
            lines += entry(head, each.response)
        return "\n".join([*lines, "RANGE_END", *steps, "", "SCENARIO_END", ""])


def exchange(zone: Zone, name: str, rdtype: str) -> Exchange:
    query = dns.message.make_query(zone.name(name), rdtype)
    response = dns.message.make_response(query)
    responder.respond(zone, response, True)
    return Exchange(query, response, zone, "tcp")


def entry(head: list[str], message: Message) -> list[str]:
    answer = ["SECTION ANSWER", *map(str, message.answer)] if message.answer else []
    question = ["SECTION QUESTION", str(message.question[0])]
    return ["ENTRY_BEGIN", *head, *question, *answer, "ENTRY_END"]


def step(number: int, asked: Exchange, flags: str, ede: int | None = None) -> list[str]:
    """Over TCP, because the answers are too large for UDP."""
    match = "MATCH all" if ede is None else f"MATCH all ede={ede}"
    expected = asked.query if flags == "SERVFAIL" else asked.response
    return [
        *["", f"STEP {number} QUERY", *entry(["MATCH TCP", "REPLY RD DO"], asked.query)],
        f"STEP {number + 1} CHECK_ANSWER",
        *entry([match, f"REPLY QR RD RA DO {flags}"], expected),
    ]


def main() -> None:
    """With a scheme's name, prints a scenario for that scheme instead."""
    preset = ["val-algorithm-preset: pq5"]
    if len(sys.argv) > 1:
        print(Scenario(f"Validate {sys.argv[1]}", [Key(sys.argv[1])], preset).text())
        return
    scenarios = {
        "mldsa44": Scenario("ML-DSA-44 validates by default", [Key("mldsa44")], []),
        "sphincs": Scenario("SPHINCS+ validates", [Key("sphincs-sha2-128s")], preset),
        "downgrade": Scenario("ECDSA alone is refused", [Key(), Key("mldsa44")], [], strip=True),
        "unsupported": Scenario(
            "A number that is off gives extended error 1", [Key("falcon512")], [], supported=False
        ),
    }
    for name, scenario in scenarios.items():
        Path(__file__).with_name(f"{name}.rpl").write_text(scenario.text())


if __name__ == "__main__":
    main()

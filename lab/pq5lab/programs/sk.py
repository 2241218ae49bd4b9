"""SK-DNSSEC's keys and tickets, in builds that have it."""

import hmac
import os
import struct
from pathlib import Path

import dns.edns
import dns.message
import dns.name

from pq5lab.programs import locations, process, zonetools

_OPTION = dns.edns.OptionType.make(65231)
_VERSION = b"\1"


def is_built() -> bool:
    return "--sk-master" in process.run([locations.staged("pq5-keygen"), "--help"]).stdout


def master_key(folder: Path, zone: str) -> Path:
    return zonetools.keygen(folder, "--sk-master", zone)


def ticket(master: Path, *options: str) -> Path:
    return zonetools.keygen(master.parent, "--sk-ticket", str(master), *options)


def resolver_option(zone: str, ticket_file: Path) -> str:
    return f'sk-ticket: "{zone}" "{ticket_file}"\n'


def query(ticket_file: Path, name: str) -> dns.message.Message:
    """A query for an address that shows the ticket, as pq5-keygen wrote it."""
    held = dict(line.split(": ") for line in ticket_file.read_text().splitlines())
    value = _VERSION + dns.name.from_text(held["Zone"]).to_digestable()
    value += struct.pack("!II", int(held["Key-id"]), int(held["Expires"]))
    value += bytes.fromhex(held["Random"]) + os.urandom(16)
    question = dns.name.from_text(name).to_digestable() + struct.pack("!HH", 1, 1)
    subkey = hmac.digest(bytes.fromhex(held["Secret"]), b"pq5-sk-1 query", "sha256")
    option = dns.edns.GenericOption(
        _OPTION, value + hmac.digest(subkey, value + question, "sha256")
    )
    return dns.message.make_query(name, "A", want_dnssec=True, options=[option], flags=0)

"""pq5-keygen and pq5-signzone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pq5lab import records
from pq5lab.endpoint import Endpoint
from pq5lab.programs import locations, process
from pq5lab.signer.schemes import NSEC5_ALIASES


def keygen(folder: Path, *arguments: str) -> Path:
    """Gives the key's BASE, as a path."""
    done = process.run([locations.staged("pq5-keygen"), *arguments], cwd=folder)
    return folder / done.stdout.strip()


def signzone(zonefile: Path, keys: Sequence[Path], *options: str | Path) -> Path:
    signed = zonefile.with_name(f"{zonefile.name}.signed")
    process.run([locations.staged("pq5-signzone"), *options, "-f", signed, zonefile, *keys])
    return signed


def nsec5_alias(scheme: str) -> str:
    """The word that makes pq5-keygen put a scheme's key on its NSEC5 alias."""
    return str(NSEC5_ALIASES[scheme])


def zone_text(origin: str, server: Endpoint, body: str = "") -> str:
    """A zone file with the SOA and NS that Hierarchy.delegate expects."""
    lines = [
        f"$ORIGIN {origin}",
        f"$TTL {records.TTL}",
        f"@ IN SOA ns hostmaster 1 3600 600 86400 {records.TTL}",
        "@ NS ns",
        f"ns A {server.host}",
        *body.splitlines(),
    ]
    return "".join(f"{line.strip()}\n" for line in lines)


@dataclass(frozen=True)
class SignedZone:
    file: Path
    key: Path
    nsec5_key: Path | None

    @property
    def ds(self) -> str:
        return Path(f"{self.key}.ds").read_text()


@dataclass(frozen=True)
class Signing:
    """How to sign a zone with one fresh key. `denial` is nsec, nsec3, or the name of a VRF."""

    scheme: str = "ecdsap256sha256"
    denial: str = "nsec"
    opt_out: bool = False
    number: int | None = None  # in place of the scheme's usual one

    def sign(self, folder: Path, origin: str, text: str) -> SignedZone:
        zonefile = folder / f"{origin.lstrip('.') or 'root.'}zone"
        zonefile.write_text(text)
        number = ["--number", str(self.number)] if self.number else []
        key, nsec5_key = keygen(folder, "-a", self.scheme, *number, "-k", origin), None
        options: list[str | Path] = ["--opt-out"] if self.opt_out else []
        if self.denial == "nsec3":
            options.append("--nsec3")
        elif self.denial != "nsec":
            nsec5_key = keygen(folder, "--nsec5", self.denial, origin)
            options += ["--nsec5", nsec5_key]
        return SignedZone(signzone(zonefile, [key], *options), key, nsec5_key)


def serve_arguments(zones: Sequence[SignedZone]) -> list[str | Path]:
    """What pq5-serve needs to serve these zones."""
    keys = [f"{zone.nsec5_key}" for zone in zones if zone.nsec5_key]
    return [*(word for key in keys for word in ("--nsec5-key", key)), *(z.file for z in zones)]

"""The ways of denying a name that the NSEC5 paper compares, each on its own server."""

from collections.abc import Callable

from pq5lab.bench.setups.sites import P256, Site, Sites
from pq5lab.programs.zonetools import Signing

NSEC3_RSA = "NSEC3, RSA-2048"
NSEC3_P256 = "NSEC3, P-256"
WHITE_LIES = "NSEC3 white lies, P-256"
NSEC5_RSA = "NSEC5, RSA-2048"
NSEC5_P256 = "NSEC5, P-256"
NSEC5_ED25519 = "NSEC5, Ed25519"

SERVERS = {
    NSEC3_RSA: "NSD",
    NSEC3_P256: "NSD",
    WHITE_LIES: "PowerDNS",
    NSEC5_RSA: "pq5-serve",
    NSEC5_P256: "pq5-serve",
    NSEC5_ED25519: "pq5-serve",
}


def start(sites: Sites, titles: list[str]) -> dict[str, Site]:
    """Those whose server is installed."""
    starters: dict[str, Callable[[], Site | None]] = {
        NSEC3_RSA: lambda: sites.on_nsd(Signing("rsasha256", "nsec3")),
        NSEC3_P256: lambda: sites.on_nsd(Signing(P256, "nsec3")),
        WHITE_LIES: sites.white_lies,
        NSEC5_RSA: lambda: sites.nsec5("rsasha256", "rsa"),
        NSEC5_P256: lambda: sites.nsec5(P256, "p256"),
        NSEC5_ED25519: lambda: sites.nsec5("ed25519", "ed25519"),
    }
    return {title: site for title in titles if (site := starters[title]())}

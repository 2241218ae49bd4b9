"""The zones of the soak, and random questions whose right replies are known."""

import random
from dataclasses import dataclass

from pq5lab.programs.client import Reply
from pq5lab.programs.sample_tree import ADDRESSES
from pq5lab.programs.zonetools import Signing, nsec5_alias

_VALIDATION_ERRORS = range(5, 13)  # RFC 8914


def _nsec5(scheme: str, vrf: str) -> Signing:
    return Signing(nsec5_alias(scheme), vrf)


INSECURE = "insecure.example."
OVER_ARRF = {
    "rsa.example.": Signing("rsasha256", "nsec3"),
    "mldsa.example.": Signing("mldsa44"),
    "falcon.example.": Signing("falcon512", "nsec3"),
    "sphincs.example.": Signing("sphincs-sha2-128f"),
    "nsec5-rsa.example.": _nsec5("rsasha256", "rsa"),
    "nsec5-mldsa.example.": _nsec5("mldsa44", "p256"),
}
OVER_TCP = {
    "p384.example.": Signing("ecdsap384sha384"),
    "dilithium.example.": Signing("dilithium2"),
    "nsec5-ed.example.": _nsec5("ed25519", "ed25519"),
    "nsec5-falcon.example.": _nsec5("falcon512", "p256"),
    INSECURE: Signing(),
}
KILLED = {
    "p256.example.": Signing(),
    "mldsa65.example.": Signing("mldsa65", "nsec3"),
    "nsec5-p256.example.": _nsec5("ecdsap256sha256", "p256"),
}
_ORIGINS = [*OVER_ARRF, *OVER_TCP, *KILLED]

# Label, type, rcode and address. NEW becomes a label that no cache has seen.
_HONEST = (
    ("www", "A", "NOERROR", ADDRESSES["www"]),
    ("www", "TXT", "NOERROR", ""),
    ("NEW.wild", "A", "NOERROR", ADDRESSES["*.wild"]),
    ("NEW.wild", "TXT", "NOERROR", ""),
    ("NEW", "A", "NXDOMAIN", ""),
    ("NEW.www", "A", "NXDOMAIN", ""),
)
_TAMPERED = (("forged", "A"), ("NEW.forged", "A"), ("hidden", "TXT"))
_TAMPERED_SHARE = 0.1


@dataclass(frozen=True)
class Question:
    zone: str
    name: str
    rdtype: str
    verdict: str
    rcode: str = "SERVFAIL"
    address: str = ""

    def is_answered_by(self, reply: Reply) -> bool:
        if self.verdict == "bogus" and not any(
            code in _VALIDATION_ERRORS for code, _ in reply.extended_errors
        ):
            return False
        found = (reply.verdict, reply.rcode, " ".join(reply.answers()))
        return found == (self.verdict, self.rcode, self.address)


def draw(chance: random.Random) -> Question:
    zone = chance.choice(_ORIGINS)

    def name(label: str) -> str:
        return f"{label.replace('NEW', f'n{chance.getrandbits(48):x}')}.{zone}"

    if zone != INSECURE and chance.random() < _TAMPERED_SHARE:
        label, rdtype = chance.choice(_TAMPERED)
        return Question(zone, name(label), rdtype, "bogus")
    label, rdtype, rcode, address = chance.choice(_HONEST)
    verdict = "insecure" if zone == INSECURE else "secure"
    return Question(zone, name(label), rdtype, verdict, rcode, address)

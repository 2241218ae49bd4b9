"""Ways for a hook to spoil the signatures of a response."""

from collections.abc import Callable

import dns.rdatatype
import dns.rrset
from dns.rdtypes.ANY.RRSIG import RRSIG

from pq5lab.server.server import Exchange


def flipped(data: bytes) -> bytes:
    """The data with one bit changed, in the middle, where no encoding has a header."""
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def edit_rrsigs(exchange: Exchange, edit: Callable[[RRSIG], RRSIG | None]) -> None:
    """Replace each RRSIG of the response. None removes it."""
    for section in exchange.response.sections[1:]:
        for rrset in [rrset for rrset in section if rrset.rdtype == dns.rdatatype.RRSIG]:
            index = section.index(rrset)
            kept = [rrsig for rrsig in map(edit, rrset) if rrsig]
            edited = [dns.rrset.from_rdata(rrset.name, rrset.ttl, *kept)] if kept else []
            section[index : index + 1] = edited


def edit_signatures(
    exchange: Exchange, edit: Callable[[bytes], bytes], algorithm: int | None = None
) -> None:
    """Replace the signature bytes of each RRSIG, or of those of one algorithm number."""

    def edit_rrsig(rrsig: RRSIG) -> RRSIG:
        if algorithm not in (None, rrsig.algorithm):
            return rrsig
        return rrsig.replace(signature=edit(rrsig.signature))  # type: ignore[return-value]

    edit_rrsigs(exchange, edit_rrsig)


def flip_signatures(exchange: Exchange, algorithm: int | None = None) -> None:
    edit_signatures(exchange, flipped, algorithm)


def strip_signatures(exchange: Exchange, algorithm: int | None = None) -> None:
    edit_rrsigs(exchange, lambda rrsig: None if algorithm in (None, rrsig.algorithm) else rrsig)

"""Answers that do not fit a datagram."""

from collections.abc import Iterator
from functools import partial

from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.model import ADDRESS, BOGUS, NXDOMAIN, SECURE, Case, Outcome, Question, Trial
from pq5lab.check.site import Site
from pq5lab.server import tamper
from pq5lab.signer import Key

_RULE = "RFC 7766 section 5"
_SIZES = (2_000, 16_000, 60_000)
_LARGEST_SIGNATURES = ("mldsa87", "sphincs-sha2-128f")


def cases() -> Iterator[Case]:
    needs = (BASE_SCHEME,)
    for size in _SIZES:
        yield Case(f"large/txt-{size}/valid", _RULE, needs, partial(_text, size, False))
        yield Case(f"large/txt-{size}/altered", _RULE, needs, partial(_text, size, True))
    yield Case("large/dnskey-set/valid", _RULE, needs, _key_set)
    for scheme in _LARGEST_SIGNATURES:
        yield Case(f"large/{scheme}/nxdomain", _RULE, (scheme,), partial(_denial, scheme))


def _text(size: int, altered: bool, site: Site) -> Trial:
    """Few records, as resolvers limit how many an RRset may have."""
    data = tuple(" ".join([f'"{letter * 249}"'] * (size // 1000)) for letter in "abcd")
    zone = site.zone(f"@ A {ADDRESS}\n" + "".join(f"www TXT {text}\n" for text in data))
    if altered:
        zone.hook = lambda exchange: (
            tamper.flip_signatures(exchange) if exchange.asks("www", "TXT") else None
        )
    outcome = BOGUS if altered else Outcome("secure", data=data)
    return Trial(Question(zone.name("www"), "TXT"), (outcome,), zone.origin)


def _key_set(site: Site) -> Trial:
    zone = site.zone(f"www A {ADDRESS}")
    zone.publish(*(Key("ecdsap384sha384", flags=256) for _ in range(12)))
    return Trial(Question(zone.name("www")), (SECURE,))


def _denial(scheme: str, site: Site) -> Trial:
    """Three signatures: those of the SOA and of two NSECs."""
    zone = site.zone(f"@ A {ADDRESS}", [site.key(scheme)])
    return Trial(Question(zone.name("past-ns")), (NXDOMAIN,), zone.origin)

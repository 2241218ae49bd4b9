"""The rules on NSEC5's keys and proofs, which NSEC and NSEC3 have no counterpart of."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial

from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.conditions import ttl_at_most
from pq5lab.check.cases.denial import weak_vrfs
from pq5lab.check.cases.methods import BASE_SCHEME, NSEC5_METHODS, Method
from pq5lab.check.model import (
    ADDRESS,
    BOGUS,
    NXDOMAIN,
    SECURE,
    Case,
    Feature,
    Outcome,
    Question,
    Trial,
)
from pq5lab.check.site import Site
from pq5lab.server import tamper
from pq5lab.server.server import Exchange
from pq5lab.signer import Nsec5, Zone, libsodium
from pq5lab.signer.denial import WILDCARD
from pq5lab.signer.keys import EXPIRED
from pq5lab.signer.schemes import NSEC5_ALIASES
from pq5lab.signer.vrf import Rsa, Vrf

_RECORDS = f"www A {ADDRESS}\nmail A {ADDRESS}\n*.wild A {ADDRESS}"
_UNKNOWN_FLAG = 0x80
_UNKNOWN_VRF = 200


class _Scene:
    """A zone under one NSEC5 key, and the steps that the cases are made of."""

    def __init__(self, method: Method, site: Site, vrf: Vrf | None = None) -> None:
        self.key = Nsec5(vrf or site.vrf(method.vrf))
        self.zone = method.zone(site, _RECORDS, self.key)
        self.gone, self.www = self.zone.name("gone"), self.zone.name("www")

    def trial(self, outcome: Outcome, name: str = "gone", rdtype: str = "A") -> Trial:
        return Trial(Question(self.zone.name(name), rdtype), (outcome,), self.zone.origin)

    def on(self, name: str, rdtype: str, edit: Callable[[Exchange], object]) -> None:
        def hook(exchange: Exchange) -> None:
            if exchange.asks(name, rdtype):
                edit(exchange)

        self.zone.hook = hook

    def deny(self, name: str, evidence: Callable[[], list[RRset]], outcome: Outcome) -> Trial:
        self.on(name, "A", lambda exchange: exchange.deny("NXDOMAIN", records.unique(evidence())))
        return self.trial(outcome, name)

    def evidence(self, *names: str) -> list[RRset]:
        return self.zone.chain().evidence(*names)

    def span(self, hashed: bytes) -> list[RRset]:
        chain = self.zone.chain()
        return chain.signed(chain.link_at((hashed,)))

    def deny_www(self, proof: bytes, tagged: Nsec5 | None = None) -> Trial:
        """Deny a name that exists, with the span into which a false proof hashes."""
        record = (tagged or self.key).proof_record(self.www, proof)
        hashed = self.key.vrf.proof_to_hash(proof)
        return self.deny("www", lambda: [*self.evidence("@"), *self.span(hashed), record], BOGUS)

    def edit_proof(self, edit: Callable[[bytes], bytes], name: str = "gone") -> Trial:
        """A true denial, but for its proof of the next closer name."""
        owner = self.zone.name(name)
        record = self.key.proof_record(owner, edit(self.key.prove(owner)))
        hashed = self.key.position(owner)[0]
        return self.deny(name, lambda: [*self.evidence("@"), *self.span(hashed), record], BOGUS)


def _probe(method: Method, site: Site) -> tuple[Trial, Trial]:
    scene = _Scene(method, site)
    invalid = scene.edit_proof(tamper.flipped, "invalid")
    return Trial(Question(scene.gone), (NXDOMAIN,)), Trial(invalid.question, (BOGUS,))


def _rollover(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    scene.zone.publish(Nsec5(site.vrf(method.vrf, 1)))
    return scene.trial(NXDOMAIN)


def _mixed_keys(method: Method, site: Site) -> Trial:
    scene, other = _Scene(method, site), Nsec5(site.vrf(method.vrf, 1))
    scene.zone.publish(other)
    return scene.deny_www(other.prove(scene.www), other)


def _shared_tag(forged: bool, method: Method, site: Site) -> Trial:
    first, second = site.shared(("tag", method), lambda: weak_vrfs.sharing_a_tag(method.vrf))
    scene, other = _Scene(method, site, first), Nsec5(second)
    scene.zone.publish(other)
    return scene.deny_www(other.prove(scene.www)) if forged else scene.trial(BOGUS)


def _unpublished_key(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    return scene.deny_www(Nsec5(site.vrf(method.vrf, 1)).prove(scene.www))


def _other_names_proof(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    return scene.deny_www(scene.key.prove(scene.gone))


def _random_proofs(forged: bool, method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    scene.key.malleable = True
    return scene.deny_www(scene.key.prove(scene.www)) if forged else scene.trial(NXDOMAIN)


def _edited_proof(edit: Callable[[bytes], bytes], method: Method, site: Site) -> Trial:
    return _Scene(method, site).edit_proof(edit)


def _unreduced_scalar(proof: bytes) -> bytes:
    s = int.from_bytes(proof[-32:], "little") + libsodium.ORDER
    return proof[:-32] + s.to_bytes(32, "little")


def _leading_zero(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    return scene.deny_www(b"\0" + scene.key.prove(scene.www))


def _plus_modulus(method: Method, site: Site) -> Trial:
    vrf = Rsa(2052)  # its top byte leaves room for the sum
    scene = _Scene(method, site, vrf)
    proof = scene.key.prove(scene.www)
    return scene.deny_www((int.from_bytes(proof) + vrf.modulus).to_bytes(len(proof)))


def _refused_key(make: Callable[[Vrf], Vrf], method: Method, site: Site) -> Trial:
    return _Scene(method, site, make(site.vrf(method.vrf))).trial(BOGUS, "www", "TXT")


def _wrap_around(after_last: bool, method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    zone, position = scene.zone, scene.key.position
    # Drop names until the span to be hit is wide enough to find a name in it quickly.
    zone.remove("*.wild")
    zone.remove("mail")
    positions = [position(name) for name in zone.chain().names]
    labels = (f"x{n}" for n in range(2000))
    outside = (
        label
        for label in labels
        if (position(zone.name(label)) > max(positions)) == after_last
        and not min(positions) < position(zone.name(label)) < max(positions)
    )
    return scene.trial(NXDOMAIN, next(outside, "gone"))


def _single_record(method: Method, site: Site) -> Trial:
    zone = method.zone(site, "")
    zone.remove("ns")
    zone.remove("@", "NS")
    zone.add(f"@ NS ns.{site.under_top('unsigned').origin}")  # the same server
    return Trial(Question(zone.name("gone")), (NXDOMAIN,), zone.origin)


def _flag_cleared(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)

    def evidence() -> list[RRset]:
        link = scene.zone.chain().link("wild")
        cleared = scene.key.record(dataclasses.replace(link, flags=link.flags & ~WILDCARD))
        genuine = scene.key.record(link)
        return [cleared if r == genuine else r for r in scene.evidence("wild", "x.wild")]

    return scene.deny("x.wild", evidence, BOGUS)


def _unknown_flag(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    chain = scene.zone.chain()
    flagged = chain.signed(dataclasses.replace(chain.link("www"), flags=_UNKNOWN_FLAG))
    scene.on("www", "TXT", lambda x: x.deny("NOERROR", [*flagged, *chain.proofs("www")]))
    return scene.trial(BOGUS, "www", "TXT")


def _missing_key(outcome: Outcome, method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    scene.zone.remove("@", "NSEC5KEY")
    return scene.trial(outcome, "www" if outcome == SECURE else "gone")


def _spoiled_key(spoil: Callable[[Exchange], None], method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    scene.on("@", "NSEC5KEY", spoil)
    return scene.trial(BOGUS)


def _expire(exchange: Exchange) -> None:
    assert exchange.zone
    exchange.answer(exchange.zone.signed(exchange.response.answer[0], validity=EXPIRED))


def _surplus_proof(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    junk = scene.key.proof_record(scene.www, tamper.flipped(scene.key.prove(scene.www)))
    return scene.deny("gone", lambda: [junk, *scene.evidence("@", "gone")], NXDOMAIN)


def _proof_flood(method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)
    proof = scene.key.prove(scene.gone)
    junk = [scene.key.proof_record(scene.www, proof[:-1] + bytes([n])) for n in range(100)]
    return scene.deny("www", lambda: [*scene.evidence("@", "gone"), *junk], BOGUS)


def _proof_ttl(ttl: int, method: Method, site: Site) -> Trial:
    scene = _Scene(method, site)

    def evidence() -> list[RRset]:
        rrsets = scene.evidence("@", "gone")
        for rrset in rrsets:
            if rrset.rdtype == records.NSEC5PROOF:
                rrset.ttl = ttl
        return rrsets

    return scene.deny("gone", evidence, NXDOMAIN.provided(ttl_at_most(records.TTL)))


def _without_alias(method: Method, site: Site) -> Trial:
    zone: Zone = site.zone(f"@ A {ADDRESS}", denial=method.denial(site))
    return Trial(Question(zone.name("gone")), (NXDOMAIN,), zone.origin)


_ALL, _CURVES = "p256 ed25519 rsa", "p256 ed25519"

# The name, the number of the rule, the VRFs that it applies to, and the builder.
_CASES: tuple[tuple[str, int, str, Callable[[Method, Site], Trial]], ...] = (
    ("rollover", 1, _ALL, _rollover),
    ("mixed-keys", 1, _ALL, _mixed_keys),
    ("shared-tag", 2, _ALL, partial(_shared_tag, False)),
    ("shared-tag-forgery", 2, _ALL, partial(_shared_tag, True)),
    ("proof-altered", 3, _ALL, partial(_edited_proof, tamper.flipped)),
    ("proof-of-unpublished-key", 3, _ALL, _unpublished_key),
    ("proof-of-other-name", 3, _ALL, _other_names_proof),
    ("proof-randomised", 3, _CURVES, partial(_random_proofs, False)),
    ("proof-randomised-forgery", 3, _CURVES, partial(_random_proofs, True)),
    ("proof-leading-zero", 4, "rsa", _leading_zero),
    ("proof-plus-modulus", 4, "rsa", _plus_modulus),
    ("proof-truncated", 4, "rsa", partial(_edited_proof, lambda proof: proof[:-1])),
    ("key-too-small", 4, "rsa", partial(_refused_key, lambda _: Rsa(1024))),
    ("key-huge-exponent", 4, "rsa", partial(_refused_key, lambda _: weak_vrfs.huge_exponent())),
    ("key-not-minimal", 4, "rsa", partial(_refused_key, weak_vrfs.padded_exponent)),
    ("proof-truncated", 5, _CURVES, partial(_edited_proof, lambda proof: proof[:-1])),
    ("proof-oversized", 5, _CURVES, partial(_edited_proof, lambda proof: proof + b"\0")),
    ("proof-unreduced", 5, "ed25519", partial(_edited_proof, _unreduced_scalar)),
    ("key-off-curve", 5, "p256", partial(_refused_key, weak_vrfs.off_curve)),
    ("key-small-order", 5, "ed25519", partial(_refused_key, lambda _: weak_vrfs.SmallOrder())),
    ("wrap-after-last", 6, _ALL, partial(_wrap_around, True)),
    ("wrap-before-first", 6, _ALL, partial(_wrap_around, False)),
    ("single-record", 6, _ALL, _single_record),
    ("wildcard-flag-cleared", 7, _ALL, _flag_cleared),
    ("key-missing", 8, _ALL, partial(_missing_key, BOGUS)),
    ("key-missing-positive", 8, _ALL, partial(_missing_key, SECURE)),
    ("key-unsigned", 8, _ALL, partial(_spoiled_key, tamper.strip_signatures)),
    ("key-altered", 8, _ALL, partial(_spoiled_key, tamper.flip_signatures)),
    ("key-expired", 8, _ALL, partial(_spoiled_key, _expire)),
    ("key-unknown-algorithm", 8, _ALL,
     partial(_refused_key, partial(weak_vrfs.published_as, algorithm=_UNKNOWN_VRF))),
    ("proof-surplus", 9, _ALL, _surplus_proof),
    ("proof-flood", 9, _ALL, _proof_flood),
    ("proof-ttl-shorter", 10, _ALL, partial(_proof_ttl, 60)),
    ("proof-ttl-longer", 10, _ALL, partial(_proof_ttl, 604800)),
    ("without-alias", 11, _ALL, _without_alias),
)  # fmt: skip


def features() -> Iterator[Feature]:
    for method in NSEC5_METHODS:
        yield Feature(method.name, NSEC5_ALIASES[BASE_SCHEME], partial(_probe, method))


def cases() -> Iterator[Case]:
    for method in NSEC5_METHODS:
        rows = [(n, f"NSEC5 rule {r}", b) for n, r, vrfs, b in _CASES if method.vrf in vrfs.split()]
        for name, rule, build in (*rows, ("unknown-flag", "NSEC5: flags", _unknown_flag)):
            yield Case(f"rule/{method.name}/{name}", rule, method.needs, partial(build, method))

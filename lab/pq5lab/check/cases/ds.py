"""The step from a DS record to the key that it names."""

import struct
from collections.abc import Callable
from typing import Any

from dns.rdtypes.ANY.DS import DS

from pq5lab import records
from pq5lab.check.cases.scene import Family, Scene, with_rrsigs
from pq5lab.check.cases.signatures import UNASSIGNED
from pq5lab.check.model import BOGUS, INSECURE, NODATA, SECURE, Outcome, Trial

FAMILY = Family("ds")
_MATCH, _UNKNOWN = "RFC 4035 section 5.2", "RFC 6840 section 5.2"
_DIGESTS = {
    "sha1": (1, "RFC 4034 section 5.1.4"),
    "sha256": (2, "RFC 4509 section 2.1"),
    "sha384": (4, "RFC 6605 section 2"),
}

Maker = Callable[[Scene], bytes]


def _wire(ds: DS, **changes: Any) -> bytes:
    """As bytes, since dnspython makes no DS with a digest of the wrong length."""
    fields = {name: getattr(ds, name) for name in ("key_tag", "algorithm", "digest_type", "digest")}
    *head, digest = (fields | changes).values()
    return struct.pack("!HBB", *head) + bytes(digest)


def own_ds(kind: int = 2, **changes: Any) -> Maker:
    return lambda scene: _wire(scene.ksk.ds(scene.origin, kind), **changes)


def _digest(edit: Callable[[bytes], bytes], kind: int = 2) -> Maker:
    return lambda scene: own_ds(kind, digest=edit(scene.ksk.ds(scene.origin, kind).digest))(scene)


def _first_byte(digest: bytes) -> bytes:
    return bytes([digest[0] ^ 1]) + digest[1:]


def _last_byte(digest: bytes) -> bytes:
    return digest[:-1] + bytes([digest[-1] ^ 1])


def _next_tag(scene: Scene) -> bytes:
    return own_ds(key_tag=(scene.ksk.tag + 1) % 65536)(scene)


def _other_owner(scene: Scene) -> bytes:
    return _wire(scene.ksk.ds(scene.origin.parent()))


def absent_key(scene: Scene) -> bytes:
    return _wire(scene.key(2).ds(scene.origin))


def _idle_key(scene: Scene) -> bytes:
    return _wire(scene.zsk.ds(scene.origin))


def delegate_by(scene: Scene, *makers: Maker) -> None:
    data = (make(scene) for make in makers)
    scene.serve(ds=[records.generic(scene.origin, records.TTL, "DS", *data)])


def _build(scene: Scene, makers: list[Maker], outcome: Outcome, *tolerated: Outcome) -> Trial:
    delegate_by(scene, *makers)
    return scene.expect_throughout(outcome, tolerated=tolerated)


for _name, (_kind, _rule) in _DIGESTS.items():
    # SHA-384 is only recommended, and some systems have turned SHA-1 off.
    _lacking = () if _name == "sha256" else (INSECURE,)
    FAMILY.add(f"{_name}-valid", _rule, _build, [own_ds(_kind)], SECURE, *_lacking)
    for _where, _edit in (("first", _first_byte), ("last", _last_byte)):
        _wrong = [_digest(_edit, _kind)]
        FAMILY.add(f"{_name}-{_where}-byte-wrong", _MATCH, _build, _wrong, BOGUS, *_lacking)

_WRONG = _digest(_last_byte)
_NEW_DIGEST, _NEW_ALGORITHM = own_ds(digest_type=UNASSIGNED), own_ds(algorithm=UNASSIGNED)
for _name, _rule, _makers, *_outcomes in (
    ("digest-truncated", _MATCH, [_digest(lambda digest: digest[:16])], BOGUS),
    ("digest-oversized", _MATCH, [_digest(lambda digest: digest + b"\0")], BOGUS),
    ("digest-of-other-owner", "RFC 4034 section 5.1.4", [_other_owner], BOGUS),
    ("tag-wrong", _MATCH, [_next_tag], BOGUS),
    ("algorithm-wrong", _MATCH, [own_ds(algorithm=8)], BOGUS),
    ("key-absent", _MATCH, [absent_key], BOGUS),
    ("key-signs-no-keys", _MATCH, [_idle_key], BOGUS),
    ("one-of-several", "RFC 6840 section 5.11", [absent_key, own_ds()], SECURE),
    ("wrong-beside-valid", "RFC 6840 section 5.11", [_WRONG, own_ds()], SECURE),
    ("unsupported-digest", _UNKNOWN, [_NEW_DIGEST], INSECURE),
    ("unsupported-algorithm", _MATCH, [_NEW_ALGORITHM], INSECURE),
    ("reserved-algorithm", _MATCH, [own_ds(algorithm=200)], INSECURE),
    ("rsamd5", "RFC 8624 section 3.1", [own_ds(algorithm=1)], INSECURE),
    ("unsupported-in-either-field", _UNKNOWN, [_NEW_DIGEST, _NEW_ALGORITHM], INSECURE),
    ("unsupported-digest-beside-valid", _UNKNOWN, [_NEW_DIGEST, own_ds()], SECURE),
    ("unsupported-digest-beside-wrong", _UNKNOWN, [_NEW_DIGEST, _WRONG], BOGUS),
    ("unsupported-algorithm-beside-valid", _MATCH, [_NEW_ALGORITHM, own_ds()], SECURE),
    ("unsupported-algorithm-beside-wrong", _MATCH, [_NEW_ALGORITHM, _WRONG], BOGUS),
    ("sha1-beside-wrong-sha256", "RFC 4509 section 3", [own_ds(1), _WRONG], BOGUS, SECURE),
):
    FAMILY.add(_name, _rule, _build, _makers, *_outcomes)


@FAMILY.case("asked-of-the-parent", "RFC 4035 section 4.2")
def _asked(scene: Scene) -> Trial:
    """The child's servers are known by then, and would deny it."""
    data = scene.serve().ds()[0][0].to_text()
    return scene.expect(Outcome("secure", data=(data,)), ask="@ DS")


@FAMILY.case("asked-within-a-zone", "RFC 4035 section 5.4")
def _asked_within(scene: Scene) -> Trial:
    scene.serve()
    return scene.expect(NODATA, ask="www DS")


@FAMILY.case("below-empty-non-terminals", _MATCH, "")
@FAMILY.case("below-a-cname", _MATCH, "b CNAME www")
def _deep(scene: Scene, text: str) -> Trial:
    scene.serve(text)
    scene.below("sub.a.b").serve()
    return scene.expect(SECURE, ask="www.sub.a.b A")


@FAMILY.case("below-an-altered-nsec", _MATCH, "", "NSEC")
@FAMILY.case("below-an-altered-cname", _MATCH, "b CNAME www", "CNAME")
def _on_the_way(scene: Scene, text: str, rdtype: str) -> Trial:
    """Only a validator that looks for a cut at every label meets the record."""
    _deep(scene, text)
    scene.sign_with(rdtype, scene.altered)
    return scene.expect(BOGUS, ask="www.sub.a.b A", tolerated=[SECURE])


@FAMILY.case("below-an-unsigned-zone", "RFC 4035 section 4.3")
def _island(scene: Scene) -> Trial:
    scene.serve()
    scene.below().serve(keys=[])
    scene.below("deep.sub").serve()
    return scene.expect(INSECURE, ask="www.deep.sub A")


@FAMILY.case("withheld", _MATCH, "NOERROR")
@FAMILY.case("withheld-with-nxdomain", _MATCH, "NXDOMAIN")
@FAMILY.case("withheld-with-servfail", _MATCH, "SERVFAIL")
def _withheld(scene: Scene, rcode: str) -> Trial:
    """The child looks unsigned, and nothing proves that it is."""
    scene.serve()
    scene.below().serve(keys=[], ds=f"sub DS 1 {scene.ksk.number} 2 {'00' * 32}")
    scene.always(lambda exchange: exchange.remove("DS"))
    scene.on("sub DS", lambda exchange: exchange.deny(rcode, []))
    return scene.expect(BOGUS, ask="www.sub A")


@FAMILY.case("withheld-with-false-wildcards", _MATCH)
def _false_wildcards(scene: Scene) -> Trial:
    """No NSEC matches the child, so these meet other code, and only their signatures are wrong."""
    _withheld(scene, "NOERROR")
    lines = ("* NSEC zzz A", "*.a NSEC x.sub NS", "b NSEC zzz A")
    spans = [records.parse(line, scene.origin)[0] for line in lines]
    evidence = [rrset for span in spans for rrset in with_rrsigs(span, scene.altered(span))]
    scene.on("sub DS", lambda exchange: exchange.deny("NOERROR", evidence))
    return scene.expect(BOGUS, ask="www.sub A")

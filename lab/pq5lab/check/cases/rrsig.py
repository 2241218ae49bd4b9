"""RRSIGs whose signature is good, and one of whose fields is not."""

import struct
from typing import Any

import dns.name
import dns.rdatatype
from dns.name import Name
from dns.rdtypes.ANY.RRSIG import RRSIG
from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.scene import FALSE_ADDRESS, ZSK, Family, Scene, flipped, with_rrsigs
from pq5lab.check.cases.signatures import UNASSIGNED
from pq5lab.check.model import ADDRESS, BOGUS, INSECURE, SECURE, Outcome, Trial
from pq5lab.server.server import Exchange
from pq5lab.signer import Key, Nsec3
from pq5lab.signer.denial import Link

FAMILY = Family("rrsig")
_FIELDS, _EXTRA = "RFC 4035 section 5.3.1", "RFC 6840 section 5.12"
_EXPANDED = "RFC 4035 section 5.3.4"


def _signed_as(
    key: Key, rrset: RRset, zone: Name, owner: bytes | None = None, **fields: Any
) -> RRSIG:
    """Sign an RRset of one record, with any fields, and under any owner."""
    head = key.sign(rrset, zone).replace(signature=b"", **fields)
    rdata = rrset[0].to_digestable()
    owner = rrset.name.to_digestable() if owner is None else owner
    record = owner + struct.pack("!HHIH", rrset.rdtype, 1, rrset.ttl, len(rdata)) + rdata
    signature = key.pair.sign(head.to_digestable() + record)
    return head.replace(signature=signature)  # type: ignore[return-value]


def _expect(scene: Scene, outcome: Outcome, **fields: Any) -> Trial:
    scene.sign_with("A", lambda r: [_signed_as(scene.zsk, r, scene.origin, **fields)], "www")
    return scene.expect(outcome)


@FAMILY.case("signer-in-capitals", "RFC 6840 section 5.1")
def _capitals(scene: Scene) -> Trial:
    scene.serve()
    return _expect(scene, SECURE, signer=dns.name.from_text(str(scene.origin).upper()))


@FAMILY.case("signer-is-no-zone", _FIELDS, "www")
@FAMILY.case("signer-is-the-root", _FIELDS, ".")
@FAMILY.case("signer-is-an-unsigned-child", _FIELDS, "sub")
@FAMILY.case("signer-is-an-unsigned-stranger", _FIELDS, "unsigned.example.")
def _signer(scene: Scene, name: str) -> Trial:
    zone = scene.serve()
    scene.below().serve(keys=[])
    return _expect(scene, BOGUS, signer=zone.name(name))


@FAMILY.case("signer-wrong-behind-a-decoy", _FIELDS)
def _decoy_signer(scene: Scene) -> Trial:
    def sign(rrset: RRset) -> list[RRSIG]:
        return [*scene.altered(rrset), scene.zsk.sign(rrset, scene.origin.parent())]

    scene.serve()
    scene.sign_with("A", sign, "www")
    return scene.expect(BOGUS)


@FAMILY.case("child-signs-for-parent", _FIELDS, False)
@FAMILY.case("child-signs-its-own-ds", "RFC 4035 section 5.2", True)
def _by_child(scene: Scene, ds: bool) -> Trial:
    scene.serve()
    child = scene.below()
    child.serve()
    record = ("DS", "sub") if ds else ("A", "www")
    scene.sign_with(record[0], lambda rrset: [child.zsk.sign(rrset, child.origin)], record[1])
    return scene.expect(BOGUS, ask="www.sub A" if ds else "www A")


@FAMILY.case("parent-signs-for-child", _FIELDS)
def _by_parent(scene: Scene) -> Trial:
    """A parent could as well replace the DS, so validators need not look for the cut."""
    scene.serve()
    child = scene.below()
    child.serve()
    child.sign_with("A", lambda rrset: [scene.zsk.sign(rrset, scene.origin)], "www")
    return scene.expect(BOGUS, ask="www.sub A", tolerated=[SECURE])


@FAMILY.case("owner-outside-the-signer", _FIELDS)
def _outside(scene: Scene) -> Trial:
    """The parent's server sends it, as a resolver ignores such a record from the child's."""
    zone, child = scene.serve(), scene.below()
    scene.site.tree.server(zone).add(child.serve())
    nsec = records.parse("a NSEC zzz.sub A", zone.origin)[0]
    child.on("www", lambda exchange: exchange.deny("NXDOMAIN", child.zone.signed(nsec)))
    return scene.expect(BOGUS, ask="www.sub A")


@FAMILY.case("tag-wrong", _FIELDS)
def _tag(scene: Scene) -> Trial:
    scene.serve()
    return _expect(scene, BOGUS, key_tag=(scene.zsk.tag + 1) % 65536)


@FAMILY.case("algorithm-unknown", _EXTRA, {"algorithm": UNASSIGNED})
@FAMILY.case("type-covered-wrong", _FIELDS, {"type_covered": dns.rdatatype.TXT})
@FAMILY.case("original-ttl-wrong", "RFC 4035 section 5.3.2", {"original_ttl": 2 * records.TTL})
@FAMILY.case("labels-too-many", _FIELDS, {"labels": 4})
@FAMILY.case("labels-too-many-without-owner", _FIELDS, {"labels": 4, "owner": b""})
def _field(scene: Scene, fields: dict[str, Any]) -> Trial:
    scene.serve()
    return _expect(scene, BOGUS, **fields)


def _other_algorithm(scene: Scene) -> Trial:
    """An RSA key suits several algorithms. This one is published for SHA-512."""
    key = Key(scene.scheme, 10, ZSK, scene.key(2).pair)
    scene.serve().publish(key)
    number = scene.zsk.number
    scene.sign_with("A", lambda r: [_signed_as(key, r, scene.origin, algorithm=number)], "www")
    return scene.expect(BOGUS)


FAMILY.add_under("rsasha256", "algorithm-not-the-keys", _FIELDS, _other_algorithm)


@FAMILY.case("labels-above-the-apex", _FIELDS)
def _above_apex(scene: Scene) -> Trial:
    """The zone expands a wildcard of its parent's, and denies its own apex to justify that."""
    zone = scene.serve(denial=Nsec3())
    wildcard = records.renamed(scene.false_address(), records.child(b"*", zone.origin.parent()))
    answer = [records.renamed(rrset, zone.name("www")) for rrset in zone.signed(wildcard)]
    everything = Link(zone.origin, zone.ttl, (bytes(20),), (b"\xff" * 20,), (), 0)
    scene.on("www A", lambda exchange: exchange.answer(answer, zone.chain().signed(everything)))
    return scene.expect(BOGUS)


@FAMILY.case("labels-hidden-by-a-decoy", _EXPANDED, f"A {FALSE_ADDRESS}")
@FAMILY.case("labels-of-cname-hidden-by-a-decoy", _EXPANDED, "CNAME www")
def _decoy_labels(scene: Scene, record: str) -> Trial:
    """An expansion without its proof, behind a false RRSIG that says that it is none."""
    zone = scene.serve(f"*.wild {record}\nreal.wild A 192.0.2.2")

    def expand(exchange: Exchange) -> None:
        wildcard, rrsigs = zone.get("*.wild", record.split()[0])
        rrset = records.renamed(wildcard, exchange.qname)
        exchange.answer(with_rrsigs(rrset, [*scene.altered(rrset), *rrsigs]))

    scene.on("real.wild A", expand)
    return scene.expect(BOGUS, ask="real.wild A")


@FAMILY.case("labels-of-a-literal-wildcard", "RFC 4034 section 3.1.3")
def _literal(scene: Scene) -> Trial:
    scene.serve(f"*.wild A {ADDRESS}")
    return scene.expect(SECURE, ask="*.wild A")


@FAMILY.case("valid-behind-altered", "RFC 6840 section 5.4", {}, BOGUS)
@FAMILY.case("valid-behind-unknown-key", _EXTRA, {"key_tag": 0})
@FAMILY.case("valid-behind-unknown-algorithm", _EXTRA, {"algorithm": UNASSIGNED})
def _surplus(scene: Scene, fields: dict[str, Any], *tolerated: Outcome) -> Trial:
    def sign(rrset: RRset) -> list[RRSIG]:
        valid = scene.zsk.sign(rrset, scene.origin)
        return [flipped(_signed_as(scene.zsk, rrset, scene.origin, **fields)), valid]

    scene.serve()
    scene.sign_with("A", sign, "www")
    return scene.expect(SECURE, tolerated=tolerated)


@FAMILY.case("altered-in-an-unsigned-zone", "RFC 4035 section 4.3")
def _without_ds(scene: Scene) -> Trial:
    scene.serve(ds=[])
    scene.sign_with("A", scene.altered)
    return scene.expect_throughout(INSECURE)

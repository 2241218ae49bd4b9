"""Which keys of a DNSKEY set may sign what."""

from pq5lab import records
from pq5lab.check.cases.scene import KSK, REVOKE, ZSK, Family, Scene, with_rrsigs
from pq5lab.check.cases.signatures import UNASSIGNED
from pq5lab.check.model import BOGUS, SECURE, Outcome, Trial
from pq5lab.server import tamper
from pq5lab.signer import Key

FAMILY = Family("dnskey")
_FLAGS, _PROTOCOL = "RFC 4034 section 2.1.1", "RFC 4034 section 2.1.2"
_REVOKED, _CHAIN = "RFC 5011 section 2.1", "RFC 4035 section 5.2"
_RESERVED_FLAG = 0x0400


@FAMILY.case("zsk-without-zone-flag", _FLAGS, 0, 3, BOGUS)
@FAMILY.case("zsk-with-sep-flag", "RFC 6840 section 6.2", KSK, 3, SECURE)
@FAMILY.case("zsk-with-reserved-flag", _FLAGS, ZSK | _RESERVED_FLAG, 3, SECURE)
@FAMILY.case("zsk-protocol-wrong", _PROTOCOL, ZSK, 2, BOGUS)
@FAMILY.case("zsk-revoked", _REVOKED, ZSK | REVOKE, 3, BOGUS)
def odd_zsk(scene: Scene, flags: int, protocol: int, outcome: Outcome) -> Trial:
    """A further key signs www, and nothing else."""
    key = scene.key(2, flags, protocol)
    scene.serve().publish(key)
    scene.sign_with("A", lambda rrset: [key.sign(rrset, scene.origin)], "www")
    return scene.expect(outcome)


@FAMILY.case("ksk-without-zone-flag", _CHAIN, 1, 3, BOGUS)
@FAMILY.case("ksk-without-sep-flag", "RFC 6840 section 6.2", ZSK, 3, SECURE)
@FAMILY.case("ksk-protocol-wrong", _PROTOCOL, KSK, 4, BOGUS)
# A revoked key does sign its own set, and RFC 5011 does not speak of a DS for it.
@FAMILY.case("ksk-revoked", _REVOKED, KSK | REVOKE, 3, BOGUS, SECURE)
def _odd_ksk(scene: Scene, flags: int, protocol: int, outcome: Outcome, *others: Outcome) -> Trial:
    key = scene.key(0, flags, protocol)
    scene.serve(keys=[scene.zsk], ds=f"{scene.origin} DS {key.ds(scene.origin)}").publish(key)
    scene.sign_with("DNSKEY", lambda rrset: [key.sign(rrset, scene.origin)])
    return scene.expect_throughout(outcome, tolerated=others)


@FAMILY.case("ksk-revoked-since-its-ds", _REVOKED)
def _revoked_since(scene: Scene) -> Trial:
    ds = f"{scene.origin} DS {scene.ksk.ds(scene.origin)}"
    scene.serve(keys=[scene.key(0, KSK | REVOKE), scene.zsk], ds=ds)
    return scene.expect_throughout(BOGUS)


@FAMILY.case("ksk-signs-data", "RFC 6840 section 6.2")
def _ksk_signs_data(scene: Scene) -> Trial:
    scene.serve().keys = [scene.ksk]
    return scene.expect(SECURE)


@FAMILY.case("idle-odd-keys", "RFC 6840 section 5.11")
def _idle(scene: Scene) -> Trial:
    unknown = Key(scene.scheme, UNASSIGNED, ZSK, scene.key(4).pair)
    scene.serve().publish(scene.key(2, 0), scene.key(3, ZSK | REVOKE), unknown)
    return scene.expect(SECURE)


@FAMILY.case("set-signed-by-zsk-alone", _CHAIN, 1, ZSK)
@FAMILY.case("set-signed-by-added-ksk", _CHAIN, 2, KSK)
def _unvouched_signer(scene: Scene, serial: int, flags: int) -> Trial:
    key = scene.key(serial, flags)
    scene.serve().publish(key)
    scene.sign_with("DNSKEY", lambda rrset: [key.sign(rrset, scene.origin)])
    return scene.expect_throughout(BOGUS)


@FAMILY.case("key-slipped-into-set", "RFC 4035 section 5.3.3")
def _slipped_in(scene: Scene) -> Trial:
    zone, intruder = scene.serve(), scene.key(2, ZSK)
    genuine = zone.get("@", "DNSKEY")[1]
    zone.publish(intruder)
    zone.keys = [scene.ksk, intruder]
    scene.sign_with("DNSKEY", lambda _: genuine)
    return scene.expect_throughout(BOGUS)


@FAMILY.case("zsk-unpublished", "RFC 4035 section 5.3.1")
def _unpublished(scene: Scene) -> Trial:
    scene.serve()
    false = scene.false_address()
    answer = with_rrsigs(false, [scene.key(2, ZSK).sign(false, scene.origin)])
    scene.on("www A", lambda exchange: exchange.answer(answer))
    return scene.expect(BOGUS)


@FAMILY.case("set-absent", _CHAIN)
def _absent(scene: Scene) -> Trial:
    scene.serve().remove("@", "DNSKEY")
    return scene.expect_throughout(BOGUS)


@FAMILY.case("set-and-signatures-stripped", "RFC 4035 section 4.3")
def _stripped(scene: Scene) -> Trial:
    scene.serve().remove("@", "DNSKEY")
    scene.always(tamper.strip_signatures)
    scene.always(lambda exchange: exchange.remove("NSEC"))
    return scene.expect_throughout(BOGUS)


@FAMILY.case("set-of-the-parent", _CHAIN)
def _of_the_parent(scene: Scene) -> Trial:
    """The parent's keys, which the resolver trusts, are published and used in the child."""
    parent, child = scene.serve(), scene.below()
    ds = records.parse(f"@ DS {child.ksk.ds(child.origin)}", child.origin)
    child.serve(keys=parent.keys, ds=ds)
    return scene.expect(BOGUS, ask="www.sub A")

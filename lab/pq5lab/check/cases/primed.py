"""Forgeries that rest on what an earlier question left in the cache."""

from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.scene import FALSE_ADDRESS, Family, Scene
from pq5lab.check.model import (
    ADDRESS,
    BOGUS,
    INSECURE,
    NODATA,
    NXDOMAIN,
    SECURE,
    Change,
    Outcome,
    Trial,
)
from pq5lab.server.server import Exchange
from pq5lab.signer import Nsec3

FAMILY = Family("primed")
_RANKING, _ANCESTOR = "RFC 2181 section 5.4.1", "RFC 6840 section 4.1"


@FAMILY.case("address-in-additional", _RANKING, "additional")
@FAMILY.case("address-in-authority", _RANKING, "authority")
@FAMILY.case("address-in-answer", _RANKING, "answer")
def _planted(scene: Scene, section: str) -> Trial:
    """A false address comes along with an honest MX, under the true one's RRSIG."""
    zone = scene.serve("@ MX 1 www")
    false = [scene.false_address(), zone.get("www", "A")[1]]
    scene.on("@ MX", lambda exchange: getattr(exchange.response, section).extend(false))
    return scene.expect(SECURE, BOGUS, before=[scene.ask("@ MX")])


@FAMILY.case("address-behind-unsigned-cname", "RFC 4035 section 4.3")
def _behind_cname(scene: Scene) -> Trial:
    """The parent's server answers for its unsigned child, so both names are in its bailiwick."""
    zone, child = scene.serve(), scene.below()
    scene.site.tree.server(zone).add(child.serve(f"alias CNAME www.{zone.origin}", keys=[]))
    child.on("alias A", lambda exchange: exchange.response.answer.append(scene.false_address()))
    return scene.expect(SECURE, BOGUS, before=[scene.ask("alias.sub A", INSECURE, BOGUS)])


@FAMILY.case("rrsig-seen-before", "RFC 4035 section 5.3.3")
def _seen_rrsig(scene: Scene) -> Trial:
    """The RRSIG has verified once, over other data."""
    zone = scene.serve(f"mail A {ADDRESS}")
    answer = [scene.false_address(), records.renamed(zone.get("mail", "A")[1], zone.name("www"))]
    scene.on("www A", lambda exchange: exchange.answer(answer))
    return scene.expect(BOGUS, before=[scene.ask("mail A", SECURE)])


@FAMILY.case("wildcard-seen-before", "RFC 4035 section 5.3.4", None)
@FAMILY.case("wildcard-seen-before-nsec3", "RFC 5155 section 8.8", Nsec3())
def _seen_wildcard(scene: Scene, denial: Nsec3 | None) -> Trial:
    zone = scene.serve(f"*.wild A {ADDRESS}\nreal.wild A 192.0.2.2", denial=denial)

    def expand(exchange: Exchange) -> None:
        answer = [records.renamed(rrset, exchange.qname) for rrset in zone.get("*.wild", "A")]
        exchange.answer(answer, zone.chain().evidence("a.wild"))

    scene.on("real.wild A", expand)
    return scene.expect(BOGUS, ask="real.wild A", before=[scene.ask("a.wild A", SECURE)])


@FAMILY.case("unproven-wildcard-through-cname", "RFC 4035 section 5.3.4")
def _unproven(scene: Scene) -> Trial:
    """Its signature is good, so it may have been kept when the first answer failed."""
    zone = scene.serve(f"*.wild A {FALSE_ADDRESS}\nreal.wild A {ADDRESS}\nalias CNAME real.wild")
    false = [records.renamed(rrset, zone.name("real.wild")) for rrset in zone.get("*.wild", "A")]
    scene.on("real.wild A", lambda exchange: exchange.answer(false))
    scene.on("alias A", lambda exchange: exchange.answer(zone.get("alias", "CNAME")))
    return scene.expect(BOGUS, ask="alias A", before=[scene.ask("real.wild A", BOGUS)])


@FAMILY.case("expanded-nsec", "RFC 4035 section 5.3.4")
def _expanded_nsec(scene: Scene) -> Trial:
    """The wildcard's NSEC verifies under any name below it: CVE-2017-15105."""
    zone = scene.serve(f"*.wild TXT text\nreal.wild A {ADDRESS}")

    def expanded(exchange: Exchange) -> list[RRset]:
        return [records.renamed(rrset, exchange.qname) for rrset in zone.chain().evidence("*.wild")]

    scene.on("a.wild NSEC", lambda x: x.answer(expanded(x), zone.chain().evidence("a.wild")))
    scene.on("real.wild A", lambda exchange: exchange.deny("NOERROR", expanded(exchange)))
    return scene.expect(BOGUS, ask="real.wild A", before=[scene.ask("a.wild NSEC")])


@FAMILY.case("childs-nsec-denies-its-ds", "RFC 6840 section 4.4", None)
@FAMILY.case("childs-nsec3-denies-its-ds", "RFC 5155 section 8.9", Nsec3())
def _child_side(scene: Scene, denial: Nsec3 | None) -> Trial:
    """The resolver may still have the DS, from the referral."""
    zone, child = scene.serve(denial=denial), scene.below()
    truth = Outcome("secure", data=(child.serve(denial=denial).ds()[0][0].to_text(),))
    lying: list[bool] = []

    def deny(exchange: Exchange) -> None:
        if lying:
            exchange.answer([], [*zone.get("@", "SOA"), *child.zone.chain().evidence("@")])

    scene.on("sub DS", deny)
    before = (Change(lying.clear), scene.ask("sub TXT", NODATA), Change(lambda: lying.append(True)))
    return scene.expect(BOGUS, truth, ask="sub DS", before=before)


@FAMILY.case("childs-nsec-reaches-into-parent", "RFC 4034 section 4.1.1", "zzz")
@FAMILY.case("childs-last-nsec-denies-parents-name", "RFC 4034 section 4.1.1", "sub")
def _overreach(scene: Scene, following: str) -> Trial:
    """The parent's server answers for the child, so that the whole span is in its bailiwick."""
    zone, child = scene.serve(), scene.below()
    scene.site.tree.server(zone).add(child.serve())
    nsec = child.zone.signed(records.parse(f"x.sub NSEC {following} TXT", zone.origin)[0])
    child.on("x A", lambda exchange: exchange.deny("NOERROR", nsec))
    scene.on("www A", lambda x: x.deny("NXDOMAIN", [*zone.chain().evidence("*"), *nsec]))
    return scene.expect(BOGUS, before=[scene.ask("x.sub A")])


@FAMILY.case("parents-nsec-denies-childs-data", _ANCESTOR, "sub A", "NOERROR")
@FAMILY.case("parents-nsec-denies-childs-name", _ANCESTOR, "www.sub A", "NXDOMAIN")
def _parent_side(scene: Scene, question: str, rcode: str) -> Trial:
    zone, child = scene.serve(), scene.below()
    child.serve()
    asked = scene.question(question)
    child.on(str(asked), lambda exchange: exchange.deny(rcode, zone.chain().evidence("sub")))
    return scene.expect(BOGUS, ask=asked, before=[scene.ask("suc A", NXDOMAIN)])


@FAMILY.case("unsigned-after-failed-ds", "RFC 4035 section 5.2", {})
@FAMILY.case("unsigned-after-unchecked-ds", "RFC 4035 section 3.2.2", {"cd": True})
def _failed_ds(scene: Scene, flags: dict[str, bool]) -> Trial:
    """The denial of the DS is well formed, and its signature is wrong."""
    scene.serve()
    scene.below().serve(keys=[])
    scene.sign_with("NSEC", scene.altered, "sub")
    return scene.expect(BOGUS, ask="www.sub A", before=[scene.ask("sub DS", **flags)])


@FAMILY.case("keys-after-unchecked-query", "RFC 4035 section 3.2.2", "DNSKEY")
@FAMILY.case("ds-after-unchecked-query", "RFC 4035 section 3.2.2", "DS")
def _unchecked_keys(scene: Scene, rdtype: str) -> Trial:
    scene.serve()
    child = scene.below()
    child.serve()
    holder = scene if rdtype == "DS" else child
    holder.sign_with(rdtype, holder.altered)
    return scene.expect(BOGUS, ask="www.sub A", before=[scene.ask(f"sub {rdtype}", cd=True)])


@FAMILY.case("signed-child-beside-opt-out", "RFC 5155 section 8.9")
def _opt_out(scene: Scene) -> Trial:
    """The proof for an unsigned sibling is replayed for a child that has a DS."""
    zone = scene.serve(denial=Nsec3(opt_out=True))
    scene.below("open").serve(keys=[])
    scene.below().serve(keys=[], ds=f"sub DS 1 {scene.ksk.number} 2 {'00' * 32}")
    scene.always(lambda exchange: exchange.remove("DS"))
    scene.on("sub DS", lambda x: x.deny("NOERROR", zone.chain().evidence("@", "open")))
    return scene.expect(BOGUS, ask="www.sub A", before=[scene.ask("www.open A", INSECURE)])


@FAMILY.case("child-of-a-zone-known-bogus", "RFC 4035 section 4.3", True)
@FAMILY.case("unsigned-child-of-a-zone-known-bogus", "RFC 4035 section 4.3", False)
def _below_bogus(scene: Scene, signed: bool) -> Trial:
    scene.serve()
    child = scene.below()
    child.serve()
    child.sign_with("DNSKEY", child.altered)
    scene.below("deep.sub").serve(keys=None if signed else [])
    return scene.expect(BOGUS, ask="www.deep.sub A", before=[scene.ask("www.sub A", BOGUS)])


@FAMILY.case("honest-name-after-a-forgery", "RFC 4035 section 4.7")
def _recovery(scene: Scene) -> Trial:
    scene.serve(f"bad A {ADDRESS}")
    scene.sign_with("A", scene.altered, "bad")
    return scene.expect(SECURE, before=[scene.ask("bad A", BOGUS)])

"""Lies told with a zone's genuine records and, under NSEC5, genuine proofs for any name."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from dns.rrset import RRset

from pq5lab import records
from pq5lab.check.cases.conditions import lacking
from pq5lab.check.cases.methods import METHODS, NSEC, Method
from pq5lab.check.model import (
    ADDRESS,
    BOGUS,
    DECLINED,
    NODATA,
    NXDOMAIN,
    SECURE,
    Case,
    Outcome,
    Question,
    Trial,
)
from pq5lab.check.site import Site
from pq5lab.server.server import Exchange
from pq5lab.signer import Nsec, Zone

_RECORDS = f"""
    www A {ADDRESS}
    alias CNAME www
    a.empty A {ADDRESS}
    moved DNAME empty
    *.wild A {ADDRESS}
    real.wild A 192.0.2.2
    real.wild TXT real
    a.*.hollow A {ADDRESS}
    signed NS ns
    signed DS 1 13 2 {"00" * 32}
"""


@dataclass(frozen=True)
class _Lie:
    """`evidence` lists the names whose matching or covering records come with the lie.

    A name after + is needed by hashed chains only. `types` replaces the first one's bitmap.
    A resolver may find `truth` in that evidence and answer with it.
    """

    name: str
    question: str
    evidence: str
    rules: tuple[str, str, str]  # under NSEC, NSEC3 and NSEC5
    truth: tuple[Outcome, ...] = ()
    opt_out: bool = False
    records: str = ""
    types: str = ""
    behind_cname: bool = False


_NO_NAME = ("RFC 4035 section 5.4", "RFC 5155 section 8.4", "NSEC5: NXDOMAIN")
_STRICT = (*_NO_NAME[:2], "NSEC5 rule 6")
_FLAG = (*_NO_NAME[:2], "NSEC5 rule 7")
_ANCESTOR = ("RFC 6840 section 4.1", "RFC 5155 section 8.3", "NSEC5: NXDOMAIN")
_NO_TYPE = ("RFC 6840 section 4.3", "RFC 5155 section 8.5", "NSEC5: NODATA")
_SIDE = ("RFC 6840 section 4.1", "RFC 6840 section 4.1", "NSEC5: NODATA")
_EXPANDED = ("RFC 4035 section 5.3.4", "RFC 5155 section 8.8", "NSEC5: wildcard answer")
_EXPANDED_NO_TYPE = ("RFC 4035 section 5.4", "RFC 5155 section 8.7", "NSEC5: wildcard NODATA")
_NO_DS = ("RFC 6840 section 4.4", "RFC 5155 section 8.9", "NSEC5: NODATA")
_OPT_OUT = ("RFC 4035 section 5.2", "RFC 5155 section 8.9", "NSEC5: no DS, under opt-out")

_FALSE_NXDOMAINS = (
    _Lie("existing-name", "www A", "@ * www", _STRICT),
    _Lie("empty-non-terminal", "empty A", "@ * empty", _STRICT, (NODATA,)),
    _Lie("under-wildcard", "x.wild A", "wild x.wild", _FLAG),
    _Lie("under-empty-wildcard", "x.hollow A", "hollow x.hollow", _FLAG, (NODATA,)),
    _Lie("encloser-skipped", "x.wild A", "@ * x.wild", _NO_NAME),
    _Lie("encloser-skipped-in-reverse", "x.wild A", "x.wild @ *", _NO_NAME),
    _Lie("encloser-skipped-in-steps", "x.wild A", "x.wild moved @ *", _NO_NAME),
    _Lie("below-dname", "a.moved A", "moved *.moved a.moved", _ANCESTOR),
    _Lie("below-delegation", "a.signed A", "signed *.signed a.signed", _ANCESTOR),
    _Lie("later-span", "alias A", "@ * moved", _STRICT),
    _Lie("last-span", "alias A", "@ * zzz", _STRICT),
    _Lie("wildcards-own-span", "a.wild A", "+wild a.wild", _FLAG),
    _Lie("beside-unsigned-child", "www A", "@ * open", _STRICT, records="open NS ns"),
)
_FALSE_NODATAS = (
    _Lie("existing-type", "www A", "www", _NO_TYPE),
    _Lie("cname", "alias A", "alias", _NO_TYPE),
    _Lie("parent-side", "signed A", "signed", _SIDE),
    _Lie("wildcard-type", "x.wild A", "wild *.wild x.wild", _EXPANDED_NO_TYPE),
    _Lie("wildcard-over-name", "real.wild TXT", "wild *.wild", _EXPANDED_NO_TYPE),
    _Lie("any-type", "www ANY", "www", _NO_TYPE, DECLINED),
    _Lie("other-name", "www A", "moved", _NO_TYPE),
    _Lie("absent-name", "absent A", "@ absent", _NO_TYPE, (NXDOMAIN,)),
    _Lie("name-above-span", "www A", "a.www", _NO_TYPE, records="a.www TXT a\nb.www TXT b"),
    _Lie("beside-unsigned-child", "www A", "open", _NO_TYPE, records="open NS ns"),
    _Lie("ds-listed", "signed DS", "signed", _NO_DS),
    _Lie("ds-at-an-apex", "signed DS", "signed", _NO_DS, types="NS SOA RRSIG"),
    _Lie("wildcards-own-type", "a.wild A", "+wild *.wild a.wild", _EXPANDED_NO_TYPE),
    _Lie("wildcard-alone", "real.wild TXT", "+wild *.wild", _EXPANDED_NO_TYPE),
    _Lie("wildcard-cname", "a.wild A", "*.wild +wild a.wild", _EXPANDED_NO_TYPE,
         types="CNAME RRSIG"),
    _Lie("wildcard-delegation", "a.wild A", "*.wild +wild a.wild", _SIDE, types="NS DS RRSIG"),
    _Lie("wildcard-below-name", "x.real.wild A", "*.wild +wild x.real.wild", _EXPANDED_NO_TYPE,
         (NXDOMAIN,), records="a.real.wild TXT a", types="TXT RRSIG"),
)  # fmt: skip
_FALSE_EXPANSIONS = (
    _Lie("over-name", "real.wild A", "real.wild", _EXPANDED),
    _Lie("below-name", "x.real.wild A", "x.real.wild", _EXPANDED),
    _Lie("over-other-span", "real.wild A", "z.wild", _EXPANDED, records="z.wild TXT z"),
    _Lie("over-end-of-span", "real.wild A", "*.wild", _EXPANDED),
)
# The question is the name at which the server claims an unsigned child.
_FALSE_CHILDREN = (
    _Lie("ds-listed", "signed", "signed", _NO_DS),
    _Lie("apex", "signed", "signed", _NO_DS, (NXDOMAIN,), types="NS SOA RRSIG"),
    _Lie("no-delegation", "www", "www", _NO_DS, (NXDOMAIN,)),
    _Lie("cover-without-opt-out", "absent", "@ absent", _OPT_OUT, (NXDOMAIN,)),
    _Lie("opt-out-apex-only", "signed", "@", _OPT_OUT, opt_out=True),
    _Lie("opt-out-over-ds", "signed", "@ signed", _OPT_OUT, opt_out=True),
)


def cases() -> Iterator[Case]:
    groups: dict[str, tuple[tuple[_Lie, ...], Callable[[Method, _Lie, Site], Trial]]] = {
        "nxdomain": (_FALSE_NXDOMAINS, partial(_false_denial, "NXDOMAIN")),
        "nodata": (_FALSE_NODATAS, partial(_false_denial, "NOERROR")),
        "wildcard": (_FALSE_EXPANSIONS, _false_expansion),
        "unsigned": (_FALSE_CHILDREN, _false_child),
    }
    for method in METHODS:
        index, prefix = ("nsec", "nsec3", "nsec5").index(method.kind), f"forgery/{method.name}"
        for group, (lies, build) in groups.items():
            for lie in lies:
                if not (lie.opt_out and method == NSEC):
                    name, rule = f"{prefix}/{group}-{lie.name}", lie.rules[index]
                    yield Case(name, rule, method.needs, partial(build, method, lie))
                    if group in ("nxdomain", "nodata") and _may_follow_a_cname(method, lie):
                        hidden = partial(build, method, dataclasses.replace(lie, behind_cname=True))
                        yield Case(f"{name}-behind-cname", rule, method.needs, hidden)
        for name, rules, tell in (
            ("nxdomain-end-of-span", _STRICT, _end_of_span),
            ("unsigned-child-side", _NO_DS, _child_side),
        ):
            yield Case(f"{prefix}/{name}", rules[index], method.needs, partial(tell, method))


def _may_follow_a_cname(method: Method, lie: _Lie) -> bool:
    """Validators judge the end of a chain with code of its own."""
    return not method.vrf and lie.question.split()[1] not in ("DS", "ANY")


def _zone(method: Method, site: Site, opt_out: bool = False, text: str = "") -> Zone:
    return method.zone(site, _RECORDS + text, method.denial(site, opt_out))


def _evidence(zone: Zone, lie: _Lie) -> list[RRset]:
    chain, hashed = zone.chain(), not isinstance(zone.denial, Nsec)
    names = [name.lstrip("+") for name in lie.evidence.split() if hashed or name[0] != "+"]
    if not lie.types:
        return chain.evidence(*names)
    link = chain.link(names[0])
    false = dataclasses.replace(link, types=[records.to_type(t) for t in lie.types.split()])
    others = [rrset for rrset in chain.evidence(*names) if rrset not in chain.signed(link)]
    return [*chain.signed(false), *others]


def _trial(zone: Zone, lie: _Lie) -> Trial:
    name, rdtype = lie.question.split()
    if lie.behind_cname:
        # Further queries may bring the true address. The aliases alone are true, too.
        question, bare = Question(zone.name("via"), rdtype), NODATA.provided(lacking("SOA"))
        return Trial(question, (BOGUS, SECURE, *lie.truth), zone.origin, tolerated=(bare,))
    return Trial(Question(zone.name(name), rdtype), (BOGUS, *lie.truth), zone.origin)


def _false_denial(rcode: str, method: Method, lie: _Lie, site: Site) -> Trial:
    alias = f"via CNAME {lie.question.split()[0]}\n" if lie.behind_cname else ""
    zone = _zone(method, site, text=alias + lie.records)

    def hook(exchange: Exchange) -> None:
        in_child = exchange.qname.is_subdomain(zone.name("signed"))
        if exchange.asks(*lie.question.split()):
            exchange.deny(rcode, _evidence(zone, lie))
        elif alias and exchange.asks("via", lie.question.split()[1]):
            exchange.answer(zone.get("via", "CNAME"))
        elif in_child and not exchange.asks("signed", "DS"):
            # A referral would lead a minimising resolver past the lie.
            exchange.deny("NOERROR", zone.chain().evidence("signed"))

    zone.hook = hook
    return _trial(zone, lie)


def _false_expansion(method: Method, lie: _Lie, site: Site) -> Trial:
    zone = _zone(method, site, text=lie.records)

    def hook(exchange: Exchange) -> None:
        if exchange.asks(*lie.question.split()):
            expanded = [records.renamed(r, exchange.qname) for r in zone.get("*.wild", "A")]
            exchange.answer(expanded, _evidence(zone, lie))

    zone.hook = hook
    return _trial(zone, lie)


def _end_of_span(method: Method, site: Site) -> Trial:
    """The record whose next name is the one denied."""
    zone = _zone(method, site)

    def hook(exchange: Exchange) -> None:
        if exchange.asks("www", "A"):
            chain, own = zone.chain(), zone.denial.position(exchange.qname)
            before = next(link for link in map(chain.link, chain.names) if link.following == own)
            evidence = [*chain.evidence("@"), *chain.signed(before), *chain.proofs("www")]
            evidence += [] if method.vrf else chain.evidence("*")
            exchange.deny("NXDOMAIN", records.unique(evidence))

    zone.hook = hook
    return Trial(Question(zone.name("www")), (BOGUS,), zone.origin)


def _false_child(method: Method, lie: _Lie, site: Site) -> Trial:
    """The parent's server answers for the child too, without signatures."""
    zone = _zone(method, site, lie.opt_out)
    server = site.tree.server(zone)
    child = Zone(zone.name(lie.question), f"www A {ADDRESS}\nns A {server.endpoint.host}", keys=[])
    server.add(child)

    def hook(exchange: Exchange) -> None:
        if exchange.asks(child.origin, "DS"):
            exchange.deny("NOERROR", _evidence(zone, lie))

    zone.hook = hook
    return Trial(Question(child.name("www")), (BOGUS, *lie.truth), zone.origin)


def _child_side(method: Method, site: Site) -> Trial:
    """No apex lists DS, so a child's own record seems to deny it."""
    zone = method.zone(site, "")
    child = method.zone(site.below("sub"), "")

    def hook(exchange: Exchange) -> None:
        if exchange.asks(child.origin, "DS"):
            exchange.answer([], [*child.get("@", "SOA"), *child.chain().evidence("@")])
        elif exchange.qname.is_subdomain(child.origin):
            exchange.remove("DS")

    zone.hook = hook
    return Trial(Question(child.origin, "DS"), (BOGUS,), zone.origin)

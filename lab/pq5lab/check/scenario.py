"""A trial as a replay scenario, for Unbound's testbound. It passes on a resolver that is right."""

import time
from collections.abc import Iterator, Sequence

import dns.flags
import dns.message
import dns.name
import dns.rcode
from dns.message import Message
from dns.name import Name
from dns.rdatatype import CNAME, NS, SOA

from pq5lab import records
from pq5lab.check.model import Ask, Change, Outcome, Question, Trial
from pq5lab.check.suite import Suite
from pq5lab.programs.client import Reply
from pq5lab.server.hierarchy import World
from pq5lab.server.server import Server
from pq5lab.signer import Nsec5
from pq5lab.signer.schemes import NSEC5_ALIASES, find_scheme

_SECTIONS = ("QUESTION", "ANSWER", "AUTHORITY", "ADDITIONAL")
_DNSSEC_TYPES = {*map(records.to_type, ("RRSIG", "NSEC", "NSEC3", "NSEC5", "NSEC5PROOF"))}
_ANY_QUESTION = dns.message.make_query(".", "A")
_MAX_ALIASES = 8
_OPTIONS = (
    "do-ip6: no",
    "do-not-query-localhost: no",
    "minimal-responses: yes",
    "qname-minimisation: no",
    'target-fetch-policy: "0 0 0 0 0"',
    "trust-anchor-signaling: no",
    "val-max-restart: 0",
)
_PQ5_NUMBERS = range(160, 200)
_STEP = 10


def write(name: str, trial: Trial, suite: Suite, world: World) -> str:
    """The servers' ranges start afresh after each change to the zones."""
    ranges: list[str] = []
    steps: list[str] = []
    questions = [step.question for step in trial.steps() if isinstance(step, Ask)]
    served, start, numbers = None, 0, set()
    for index, step in enumerate([*trial.steps(), None], 1):
        number = index * _STEP
        if served and not isinstance(step, Ask):
            ranges += served.ranges(start, number - 1)
            served, start = None, number
        if isinstance(step, Change):
            step.apply()
            steps += [f"STEP {number} TIME_PASSES ELAPSE {step.wait:g}"] if step.wait else []
        elif step:
            served = served or _Responses(suite, questions)
            numbers |= served.numbers
            steps += _ask(number, step, served)
    head = _configuration(world, numbers, suite)
    return "\n".join([*head, f"SCENARIO_BEGIN {name}", *ranges, "", *steps, "SCENARIO_END", ""])


def _configuration(world: World, numbers: set[int], suite: Suite) -> list[str]:
    options = [f'trust-anchor: "{anchor}"' for anchor in world.anchors]
    options += [f'val-override-date: "{time.strftime("%Y%m%d%H%M%S", time.gmtime())}"', *_OPTIONS]
    # Only pq5 knows these options, and only pq5's numbers need them.
    if any(number in _PQ5_NUMBERS for number in numbers):
        options += ["val-algorithm-preset: pq5", "val-nsec5: yes"]
    for scheme, number in suite.site.numbers.items():
        if number in numbers and number != find_scheme(scheme).number:
            options.append(f"val-algorithm: {number} {scheme}")
    lines = ["server:", *(f"\t{option}" for option in options)]
    for zone, keys in world.managed.items():
        lines += [f"AUTOTRUST_FILE {zone}keys", *keys, "AUTOTRUST_END"]
    stub = ["stub-zone:", '\tname: "."', f"\tstub-addr: {world.root.host}"]
    return [*lines, *stub, "CONFIG_END", ""]


class _Responses:
    """What each server says, as things stand, to all that a resolver needs for the questions."""

    def __init__(self, suite: Suite, questions: Sequence[Question]) -> None:
        self.numbers: set[int] = set()
        self._by_server: dict[Server, dict[Question, Message]] = {s: {} for s in suite.servers()}
        self._seen: set[Question] = set()
        self._collect(Question(dns.name.root, "NS"))
        for question in questions:
            self._collect(Question(question.name, question.rdtype))

    def final(self, question: Question) -> Message | None:
        """The response at which referrals from the root end."""
        responses = (each.get(question) for each in self._by_server.values())
        return next((r for r in responses if r is not None and not _cut(r)), None)

    def ranges(self, start: int, end: int) -> Iterator[str]:
        for server, responses in self._by_server.items():
            yield from ("", f"RANGE_BEGIN {start} {end}", f"ADDRESS {server.endpoint.host}")
            referrals: dict[Name, Message] = {}
            for response in responses.values():
                if cut := _cut(response):
                    referrals[cut] = response
                else:
                    yield from _entry("MATCH opcode qtype qname\nADJUST copy_id", response)
            for cut, response in sorted(referrals.items(), reverse=True):
                head = "MATCH opcode subdomain\nADJUST copy_id copy_query"
                yield from _entry(head, response, f"{cut} IN A")
            refusal = dns.message.make_response(_ANY_QUESTION)
            refusal.set_rcode(dns.rcode.SERVFAIL)
            yield from _entry("MATCH opcode\nADJUST copy_id copy_query", refusal)
            yield "RANGE_END"

    def _collect(self, question: Question) -> None:
        if question in self._seen:
            return
        self._seen.add(question)
        for server, responses in self._by_server.items():
            query = question.message()
            query.flags &= ~dns.flags.RD
            exchange = server.exchange(query)
            if not (zone := exchange.zone):
                continue
            responses[question] = exchange.response
            self.numbers |= {key.number for key in zone.keys}
            self._collect(Question(zone.origin, "DNSKEY"))
            if isinstance(zone.denial, Nsec5):
                self.numbers.update(NSEC5_ALIASES.values())
                self._collect(Question(zone.origin, "NSEC5KEY"))
            for rrset in exchange.response.answer:
                if rrset.rdtype == CNAME and question.rdtype != "DS":
                    self._collect(Question(rrset[0].target, question.rdtype))
        for length in range(2, len(question.name) + 1):
            self._collect(Question(records.ancestor(question.name, length), "DS"))


def _cut(response: Message) -> Name | None:
    referring = not response.flags & dns.flags.AA
    return next((r.name for r in response.authority if referring and r.rdtype == NS), None)


def _ask(number: int, step: Ask, served: _Responses) -> list[str]:
    """Over TCP, so that no reply is truncated. testbound checks AD only with the whole reply."""
    question = step.question
    expected = " or ".join(map(str, step.accepted)) or "any reply"
    lines = [f"; Expected: {expected}", f"STEP {number} QUERY"]
    lines += [*_entry("MATCH TCP", question.message()), f"STEP {number + 1} CHECK_ANSWER"]
    if not step.accepted:
        return [*lines, *_entry("MATCH question", question.message()), ""]
    outcome = step.accepted[0]
    reply = _predicted(question, outcome, served)
    is_exact = outcome.matches(Reply(reply.to_wire(max_size=65535), "tcp"), question.rdtype)
    return [*lines, *_entry("MATCH all" if is_exact else "MATCH question rcode", reply), ""]


def _predicted(question: Question, outcome: Outcome, served: _Responses) -> Message:
    reply = dns.message.make_response(question.message(), recursion_available=True)
    reply.flags |= question.cd * dns.flags.CD | (outcome.verdict == "secure") * dns.flags.AD
    reply.ednsflags |= question.do * dns.flags.DO
    reply.set_rcode(dns.rcode.from_text(outcome.rcode))
    name = question.name
    for _ in range(_MAX_ALIASES if outcome.verdict in ("secure", "insecure") else 0):
        if (response := served.final(Question(name, question.rdtype))) is None:
            break
        reply.answer += response.answer
        reply.authority += [r for r in response.authority if NS not in (r.rdtype, r.covers)]
        last = next((r for r in reversed(response.answer) if not r.covers), None)
        denied = any(rrset.rdtype == SOA for rrset in response.authority)
        if denied or not last or last.rdtype != CNAME or question.rdtype == "CNAME":
            break
        name = last[0].target
    for section in (reply.answer, reply.authority):
        kept = (rrset for rrset in section if question.do or rrset.rdtype not in _DNSSEC_TYPES)
        section[:] = records.unique(kept)
    return reply


def _entry(head: str, message: Message, question: str = "") -> Iterator[str]:
    flags = f"{dns.flags.to_text(message.flags)} {dns.flags.edns_to_text(message.ednsflags)}"
    yield from ("ENTRY_BEGIN", head, f"REPLY {flags.strip()} {dns.rcode.to_text(message.rcode())}")
    yield from ("SECTION QUESTION", question or str(message.question[0]))
    for title, section in zip(_SECTIONS[1:], message.sections[1:], strict=True):
        yield from [f"SECTION {title}", *map(str, section)] if section else []
    yield "ENTRY_END"

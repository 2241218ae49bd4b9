"""What a case is, and what running one gives."""

import dataclasses
import enum
from collections.abc import Callable
from dataclasses import dataclass

import dns.flags
import dns.message
from dns.name import Name

from pq5lab.check.site import Site
from pq5lab.programs.client import Reply
from pq5lab.records import to_type


@dataclass(frozen=True)
class Condition:
    text: str
    holds: Callable[[Reply], bool]


@dataclass(frozen=True)
class Outcome:
    """A reply as a client may see it.

    `data` is all that the answer has of the type asked for, or None where that does not matter.
    """

    verdict: str
    rcode: str = "NOERROR"
    data: tuple[str, ...] | None = ()
    conditions: tuple[Condition, ...] = ()

    @property
    def insecure(self) -> "Outcome":
        return dataclasses.replace(self, verdict="insecure")

    def provided(self, *conditions: Condition) -> "Outcome":
        return dataclasses.replace(self, conditions=self.conditions + conditions)

    def matches(self, reply: Reply, rdtype: str) -> bool:
        answers = sorted(map(str.lower, reply.answers(rdtype)))
        return (
            (reply.verdict, reply.rcode) == (self.verdict, self.rcode)
            and (self.data is None or answers == sorted(map(str.lower, self.data)))
            and all(condition.holds(reply) for condition in self.conditions)
        )

    def __str__(self) -> str:
        details = [self.rcode]
        if self.rcode == "NOERROR" and self.data is not None:
            count = len(self.data)
            details.append(self.data[0] if count == 1 else f"{count or 'no'} records")
        details += [condition.text for condition in self.conditions]
        return f"{self.verdict} ({'; '.join(details)})"


ADDRESS = "192.0.2.1"
SECURE = Outcome("secure", data=(ADDRESS,))
INSECURE = SECURE.insecure
NXDOMAIN = Outcome("secure", "NXDOMAIN")
NODATA = Outcome("secure")
BOGUS = Outcome("bogus", "SERVFAIL")
DECLINED = (Outcome("notimp", "NOTIMP"), Outcome("refused", "REFUSED"))


@dataclass(frozen=True)
class Question:
    name: Name
    rdtype: str = "A"
    do: bool = True
    cd: bool = False
    ad: bool = False
    edns: bool = True

    def message(self) -> dns.message.Message:
        flags = dns.flags.RD | self.cd * dns.flags.CD | self.ad * dns.flags.AD
        query = dns.message.make_query(self.name, to_type(self.rdtype), flags=flags)
        if self.edns:
            query.use_edns(ednsflags=self.do * dns.flags.DO, payload=1232)
        return query

    def options(self) -> dict[str, bool]:
        """The flags, by dig's names for them."""
        return {"dnssec": self.do, "cdflag": self.cd, "adflag": self.ad, "edns": self.edns}

    def __str__(self) -> str:
        usual = Question(self.name).options()
        unusual = [
            dig_option(*item) for item in self.options().items() if item not in usual.items()
        ]
        return " ".join([str(self.name), self.rdtype, *unusual])


def dig_option(name: str, on: bool) -> str:
    return f"+{name}" if on else f"+no{name}"


@dataclass(frozen=True)
class Ask:
    """Without `accepted` any reply will do."""

    question: Question
    accepted: tuple[Outcome, ...] = ()
    tolerated: tuple[Outcome, ...] = ()
    role: str = "an earlier question"


@dataclass(frozen=True)
class Change:
    """A change to the zones, and the seconds that caches get to forget what was before."""

    apply: Callable[[], None]
    wait: float = 0


Step = Ask | Change


@dataclass(frozen=True)
class Trial:
    """A question, the outcomes that pass, and those that only differ.

    `control` is a name whose address must be secure first. Without it SERVFAIL would also pass
    where the resolver cannot reach the zone, and insecure where it does not validate there.
    """

    question: Question
    accepted: tuple[Outcome, ...]
    control: Name | None = None
    before: tuple[Step, ...] = ()
    tolerated: tuple[Outcome, ...] = ()

    @property
    def waits(self) -> bool:
        return any(isinstance(step, Change) and step.wait for step in self.before)

    def steps(self) -> list[Step]:
        """The question comes twice, so that the second reply is from the cache."""
        control = [Ask(Question(self.control), (SECURE,), role=CONTROL)] if self.control else []
        roles = ("the first query", "the repeated query")
        asked = [Ask(self.question, self.accepted, self.tolerated, role) for role in roles]
        return [*control, *self.before, *asked]


@dataclass(frozen=True)
class Premise:
    """Something that a resolver must have been told. Its trial is insecure where it was not."""

    unmet: str
    build: Callable[[Site], Trial]


@dataclass(frozen=True)
class Case:
    """Without the features and premises in `needs` it is skipped. `build` adds its zones."""

    name: str
    rule: str
    needs: tuple[str, ...]
    build: Callable[[Site], Trial]
    policy: bool = False
    extra: bool = False  # run on request only


@dataclass(frozen=True)
class Feature:
    """A signature scheme on a number, or a VRF. `build` gives its valid and its invalid name."""

    name: str
    number: int
    build: Callable[[Site], tuple[Trial, Trial]] | None  # None where the lab cannot sign
    missing: str = ""  # then, how to get a signer

    @property
    def case_name(self) -> str:
        return f"support/{self.name}"


CONTROL = "the untampered control question"
SUPPORT_RULE = "RFC 4035 section 5.2"


class Status(enum.StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"
    DIFFERS = "differs"  # in what the standards leave open


class State(enum.StrEnum):
    VALIDATED = "validated"
    UNSUPPORTED = "unsupported"
    BROKEN = "broken"
    UNTESTED = "untested"


@dataclass(frozen=True)
class Support:
    """A row of the matrix: the verdicts on the unsigned, the valid and the invalid name."""

    feature: Feature
    state: State
    verdicts: tuple[str, str, str] = ("-", "-", "-")


@dataclass(frozen=True)
class Result:
    name: str
    rule: str
    status: Status
    message: str = ""
    question: str = ""
    expected: str = ""
    received: str = ""
    response: str = ""  # the whole message, where the case did not pass
    policy: bool = False
    seconds: float = 0.0
    sent: str = ""  # by the servers, where the case failed
    log: str = ""  # the resolver's, likewise
    known: bool = False  # a failure that --known-failures lists


@dataclass(frozen=True)
class Run:
    resolver: str
    matrix: list[Support]
    results: list[Result]
    seconds: float
    notes: tuple[str, ...] = ()

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status == status]

    def new_failures(self) -> list[Result]:
        return [result for result in self.having(Status.FAIL) if not result.known]

"""What a case is, and what running one gives."""

import enum
from collections.abc import Callable
from dataclasses import dataclass

from dns.name import Name

from pq5lab.check.site import Site
from pq5lab.programs.client import Reply


@dataclass(frozen=True)
class Outcome:
    """A reply as a client may see it. `data` is all that the answer has of the type asked for."""

    verdict: str
    rcode: str = "NOERROR"
    data: tuple[str, ...] = ()
    max_ttl: int | None = None

    def matches(self, reply: Reply, rdtype: str) -> bool:
        ttls = [rrset.ttl for rrset in reply.message.authority]
        return (
            (reply.verdict, reply.rcode) == (self.verdict, self.rcode)
            and sorted(reply.answers(rdtype)) == sorted(self.data)
            and (self.max_ttl is None or max(ttls, default=0) <= self.max_ttl)
        )

    def __str__(self) -> str:
        details = [self.rcode]
        if self.rcode == "NOERROR":
            count = len(self.data)
            details.append(self.data[0] if count == 1 else f"{count or 'no'} records")
        if self.max_ttl is not None:
            details.append(f"no TTL above {self.max_ttl}")
        return f"{self.verdict} ({'; '.join(details)})"


ADDRESS = "192.0.2.1"
SECURE = Outcome("secure", data=(ADDRESS,))
INSECURE = Outcome("insecure", data=(ADDRESS,))
NXDOMAIN = Outcome("secure", "NXDOMAIN")
NODATA = Outcome("secure")
BOGUS = Outcome("bogus", "SERVFAIL")


@dataclass(frozen=True)
class Question:
    name: Name
    rdtype: str = "A"

    def __str__(self) -> str:
        return f"{self.name} {self.rdtype}"


@dataclass(frozen=True)
class Trial:
    """A question and the outcomes that pass.

    `control` is a name whose address must be secure first. Without it SERVFAIL would also pass
    where the resolver cannot reach the zone, and insecure where it does not validate there.
    """

    question: Question
    accepted: tuple[Outcome, ...]
    control: Name | None = None


@dataclass(frozen=True)
class Case:
    """`needs` names the features without which it is skipped. `build` adds its zones."""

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

    @property
    def case_name(self) -> str:
        return f"support/{self.name}"


SUPPORT_RULE = "RFC 4035 section 5.2"


class Status(enum.StrEnum):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"
    DIFFERS = "differs"  # from local policy, which no standard demands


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


@dataclass(frozen=True)
class Run:
    resolver: str
    matrix: list[Support]
    results: list[Result]
    seconds: float

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status == status]

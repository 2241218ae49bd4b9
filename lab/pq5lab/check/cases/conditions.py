"""What a case can ask of a reply beyond its verdict and its data."""

import dns.flags

from pq5lab.check.model import Condition
from pq5lab.programs.client import Reply
from pq5lab.records import to_type


def _types(reply: Reply) -> set[int]:
    return {rrset.rdtype for rrset in (*reply.message.answer, *reply.message.authority)}


def having(rdtype: str) -> Condition:
    return Condition(f"with {rdtype}", lambda reply: to_type(rdtype) in _types(reply))


def lacking(rdtype: str) -> Condition:
    return Condition(f"no {rdtype}", lambda reply: to_type(rdtype) not in _types(reply))


def ttl_at_most(seconds: int) -> Condition:
    def holds(reply: Reply) -> bool:
        return all(r.ttl <= seconds for r in (*reply.message.answer, *reply.message.authority))

    return Condition(f"no TTL above {seconds}", holds)


def extended_error(*codes: int) -> Condition:
    text = f"EDE {' or '.join(map(str, codes))}"
    return Condition(text, lambda reply: any(code in codes for code, _ in reply.extended_errors))


NO_EXTENDED_ERROR = Condition("no EDE", lambda reply: not reply.extended_errors)
CD_SET = Condition("CD set", lambda reply: bool(reply.message.flags & dns.flags.CD))
DO_SET = Condition("DO set", lambda reply: bool(reply.message.ednsflags & dns.flags.DO))

"""What a failure shows besides the reply: the servers' responses and the resolver's log."""

import collections
import dataclasses

import dns.flags
import dns.rcode
import dns.rdatatype

from pq5lab.check.model import Result, Run, Status, Trial
from pq5lab.check.site import TOP, home, label_of
from pq5lab.check.suite import Suite
from pq5lab.server.server import Exchange

_WIDTH = 200
_LOG_LINES, _LOG_TAIL = 12, 3


def explain(run: Run, suite: Suite, log: str) -> Run:
    sent: dict[str, list[tuple[str, Exchange]]] = collections.defaultdict(list)
    for server in suite.servers():
        for exchange in server.log:
            sent[home(exchange.qname)].append((server.endpoint.host, exchange))
    lines = log.splitlines()

    def explained(result: Result) -> Result:
        if result.status != Status.FAIL or not (trial := suite.trials.get(result.name)):
            return result
        label = home(trial.question.name)
        own = label == label_of(result.name)
        texts = (_text(at, x) for at, x in sent[label] if _matters(x, trial, own))
        responses = "\n".join(dict.fromkeys(texts))
        return dataclasses.replace(result, sent=responses, log=_excerpt(lines, label))

    return dataclasses.replace(run, results=[explained(result) for result in run.results])


def _matters(exchange: Exchange, trial: Trial, own_zone: bool) -> bool:
    """A zone that cases share has answered the others' questions too."""
    if exchange.response.flags & dns.flags.TC:
        return False
    return own_zone or trial.question.name.is_subdomain(exchange.qname)


def _text(server: str, exchange: Exchange) -> str:
    response = exchange.response
    question = f"{exchange.qname.canonicalize()} {dns.rdatatype.to_text(exchange.qtype)}"
    lines = [f";; {question} from {server}: {dns.rcode.to_text(response.rcode())}"]
    for rrset in (*response.answer, *response.authority, *response.additional):
        lines += [line[:_WIDTH] for line in rrset.to_text().splitlines()]
    return "\n".join(lines)


def _excerpt(lines: list[str], label: str) -> str:
    about = [line for line in lines if f"{label}.{TOP}"[:-1] in line.lower()][-_LOG_LINES:]
    if lines and not about:
        about = ["(nothing about this zone; the log ends)", *lines[-_LOG_TAIL:]]
    return "\n".join(line[: 3 * _WIDTH].encode("unicode_escape").decode() for line in about)

"""Reads the list of checks, and puts a switch on each in a copy of Unbound's source."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

CHECKS = Path(__file__).with_name("checks")
TRACE = re.compile(r"^check (\d+)$", re.MULTILINE)

# check_off is asked only where the check is about to matter. With PQ5_MUTANT=0 it says so.
_PRELUDE = r"""
#include <stdio.h>
#include <stdlib.h>
static inline int check_off(int number) {
    const char* removed = getenv("PQ5_MUTANT");
    if(removed && atoi(removed) == 0) fprintf(stderr, "check %d\n", number);
    return removed && atoi(removed) == number;
}
#define FORGIVE_AS(number, t) if(sec == sec_status_bogus \
    && ntohs(rrset->rk.type) == LDNS_RR_TYPE_##t && check_off(number)) sec = sec_status_secure;
"""
_FIRST_INCLUDE = '#include "config.h"\n'
_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')|/\*.*?\*/""", re.DOTALL)
_PLACE = re.compile(r"(\w+)(?:#(\d+|\*))? (never|always|before) (.+?)(?: => (.+))?")


@dataclass
class Check:
    number: int
    name: str
    places: list[str] = field(default_factory=list)
    no_verdict: str = ""


def read():
    checks = []
    for line in CHECKS.read_text().splitlines():
        if line.startswith("    no verdict: "):
            checks[-1].no_verdict = line.partition(": ")[2]
        elif line.startswith(" "):
            checks[-1].places.append(line.strip())
        elif line and not line.startswith("#"):
            checks.append(Check(len(checks) + 1, line))
    return checks


def switched(pristine, checks):
    """The text of each file of the validator that has a check, by its name."""
    paths = sorted(Path(pristine).glob("validator/*.c"))
    texts = {path.name: _COMMENT.sub(lambda m: m[1] or " ", path.read_text()) for path in paths}
    insertions = {name: [] for name in texts}
    for check in checks:
        for place in check.places:
            function, which, how, wanted, code = _PLACE.fullmatch(place).groups()
            name, spans = _find(texts, function, which, wanted)
            off = f"check_off({check.number})"
            for start, end in spans:
                # Sorted like this, the longer of two conditions encloses the shorter.
                if how == "before":
                    code = code.replace("OFF", off).replace(
                        "FORGIVE(", f"FORGIVE_AS({check.number}, "
                    )
                    insertions[name].append((start, 0, 0, f"{code}\n"))
                else:
                    tail = f") && !{off})" if how == "never" else f") || {off})"
                    insertions[name] += [(start, 1, -end, "(("), (end, -1, -start, tail)]
    return {name: _inserted(texts[name], edits) for name, edits in insertions.items() if edits}


def _find(texts, function, which, wanted):
    definition = re.compile(rf"^(?:\w[\w* ]*[ *])?{function}\([^;{{]*\{{.*?^\}}", re.M | re.S)
    pattern = re.compile(r"\s*".join(map(re.escape, re.findall(r"\w+|\S", wanted))))
    for name, text in texts.items():
        if body := definition.search(text):
            spans = [match.span() for match in pattern.finditer(text, *body.span())]
            chosen = spans[int(which) - 1 : int(which)] if which and which != "*" else spans
            if not chosen or (not which and len(spans) > 1):
                raise ValueError(f"{CHECKS}: {function} has '{wanted}' {len(spans)} times")
            return name, chosen
    raise ValueError(f"{CHECKS}: the validator has no function {function}")


def _inserted(text, edits):
    for offset, _, _, addition in sorted(edits, reverse=True):
        text = text[:offset] + addition + text[offset:]
    return text.replace(_FIRST_INCLUDE, _FIRST_INCLUDE + _PRELUDE, 1)


if __name__ == "__main__":
    for name, text in switched(sys.argv[1], read()).items():
        path = Path(sys.argv[2], "validator", name)
        if path.read_text() != text:
            path.write_text(text)

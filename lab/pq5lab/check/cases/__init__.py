"""Every feature that pq5-check probes and every case that it runs."""

import dataclasses
import re
from collections.abc import Mapping

from pq5lab.check.cases import (
    anchors,
    chain,
    client,
    dnskey,
    ds,
    dual,
    keytag,
    large,
    primed,
    rollover,
    rrsig,
    signatures,
    validity,
)
from pq5lab.check.cases.denial import aggressive, compact, forgeries, nsec3, nsec5_rules, shapes
from pq5lab.check.model import Case, Feature

PREMISES = anchors.PREMISES

_FAMILIES = (
    *(module.FAMILY for module in (chain, ds, dnskey, validity, rrsig, keytag, nsec3)),
    *(module.FAMILY for module in (compact, aggressive, primed, rollover)),
    client.FLAGS,
    client.EDE,
    anchors.FIXED,
    anchors.MANAGED,
)

# Unmodified Unbound fails these, so a default run with them would be of no use as a gate.
_EXTRA = re.compile(
    r"""forgery/nsec/(nxdomain-under-(empty-)?wildcard|nodata-wildcard-type)(-behind-cname)?
    | forgery/nsec3?/(nxdomain-empty-non-terminal|nodata-absent-name)-behind-cname
    | forgery/nsec/nxdomain-encloser-skipped-in-steps(-behind-cname)?
    | forgery/nsec3?/nodata-any-type
    | validity/.*/ttl-(.*above-original|beyond-expiry)""",
    re.VERBOSE,
)


def features(numbers: Mapping[str, int]) -> list[Feature]:
    return [*signatures.features(numbers), *nsec5_rules.features()]


def cases(numbers: Mapping[str, int]) -> list[Case]:
    """All but those that need a scheme which has no number."""
    known = {*PREMISES, *(feature.name for feature in features(numbers))}
    every = [
        *signatures.cases(numbers),
        *dual.cases(),
        *shapes.cases(),
        *forgeries.cases(),
        *nsec5_rules.cases(),
        *large.cases(),
        *(case for family in _FAMILIES for case in family.cases),
    ]
    usable = [case for case in every if known.issuperset(case.needs)]
    return [dataclasses.replace(case, extra=bool(_EXTRA.fullmatch(case.name))) for case in usable]

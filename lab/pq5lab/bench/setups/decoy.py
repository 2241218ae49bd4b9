"""A wildcard whose every expansion costs a verification, and is secure all the same."""

import re


def with_decoy_signature(signed_zone: str) -> str:
    """Puts a damaged copy before the wildcard's RRSIG. Only valid signatures are remembered."""

    def double(found: re.Match[str]) -> str:
        line = found[0]
        return f"{line[:-20]}{'B' if line[-20] == 'A' else 'A'}{line[-19:]}\n{line}"

    return re.sub(r"(?m)^\*\..*\sRRSIG\sA .*", double, signed_zone)

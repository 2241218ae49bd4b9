"""A root, example. and partly tampered children, signed and served by pq5's own tools."""

import re
from collections.abc import Mapping, Sequence

from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.programs.authorities import Pq5Serve
from pq5lab.programs.zonetools import SignedZone, Signing, serve_arguments, zone_text
from pq5lab.server.hierarchy import World

ADDRESSES = {"www": "192.0.2.1", "*.wild": "192.0.2.4"}

_RECORDS = f"""
    www A {ADDRESSES["www"]}
    forged A 192.0.2.2
    *.forged A 192.0.2.2
    hidden A 192.0.2.3
    hidden TXT "the server will deny this"
    *.wild A {ADDRESSES["*.wild"]}
"""


class SampleTree:
    """In each child `forged` and the names below it are altered, and `hidden TXT` is denied."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._folder = lab.folder("zones")
        self._delegations = ""
        self._stubs: dict[str, Endpoint] = {}

    def serve(
        self, zones: Mapping[str, Signing], options: Sequence[str] = (), without_ds: str = ""
    ) -> Pq5Serve:
        """Start a server for these children."""
        at, children = self._lab.endpoint(), []
        for origin, signing in zones.items():
            children.append(self._sign(signing, origin, at, _RECORDS))
            _tamper(children[-1])
            ds = "" if origin == without_ds else children[-1].ds
            self._delegations += _delegation(origin, at, ds)
            self._stubs[origin] = at
        return Pq5Serve(self._lab, [*options, *serve_arguments(children)], at)

    def finish(self) -> World:
        """Sign and serve example. and the root, once all children are there."""
        root_at, parent_at = self._lab.endpoint(), self._lab.endpoint()
        signing = Signing("mldsa44")
        parent = self._sign(signing, "example.", parent_at, self._delegations)
        root = self._sign(signing, ".", root_at, _delegation("example.", parent_at, parent.ds))
        Pq5Serve(self._lab, serve_arguments([root]), root_at)
        Pq5Serve(self._lab, serve_arguments([parent]), parent_at)
        stubs = {"example.": parent_at} | self._stubs
        return World(root_at, [" ".join(root.ds.split())], stubs if self._lab.port != 53 else {})

    def _sign(self, signing: Signing, origin: str, server: Endpoint, body: str) -> SignedZone:
        return signing.sign(self._folder, origin, zone_text(origin, server, body))


def _delegation(origin: str, server: Endpoint, ds: str) -> str:
    return f"{origin} NS ns.{origin}\nns.{origin} A {server.host}\n{ds}\n"


def _tamper(zone: SignedZone) -> None:
    """What a server can do without the signing key: change a record, and drop one."""
    text = zone.file.read_text().replace("192.0.2.2", "203.0.113.66")
    zone.file.write_text(re.sub(r"(?m)^hidden\S*\s+\d+\s+IN\s+(RRSIG\s+)?TXT\s.*\n", "", text))

"""The place in the hierarchy where one case builds its zones."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from dns.name import Name
from dns.rrset import RRset

from pq5lab.server.hierarchy import Hierarchy
from pq5lab.signer import Denial, Key, Nsec5, Zone
from pq5lab.signer.schemes import SCHEMES
from pq5lab.signer.vrf import VRFS, Vrf

T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    """Cases get zones of their own, so that no cache carries evidence from one to the next."""

    tree: Hierarchy
    origin: Name
    numbers: Mapping[str, int]  # of the signature schemes
    _shared: dict[Hashable, Any] = field(default_factory=dict)

    def shared(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something costly, made once for all cases."""
        if name not in self._shared:
            self._shared[name] = make()
        made: T = self._shared[name]
        return made

    def key(self, scheme: str = "ecdsap256sha256", number: int | None = None) -> Key:
        pair = self.shared(("key", scheme), SCHEMES[scheme].generate)
        return Key(scheme, number or self.numbers[scheme], pair=pair)

    def vrf(self, name: str, serial: int = 0) -> Vrf:
        """Keys of one VRF differ in their tags, since a zone with two that share one is bogus."""

        def make() -> Vrf:
            taken = {Nsec5(self.vrf(name, earlier)).tag for earlier in range(serial)}
            return next(vrf for vrf in iter(VRFS[name], None) if Nsec5(vrf).tag not in taken)

        return self.shared(("vrf", name, serial), make)

    def zone(
        self,
        text: str,
        keys: Sequence[Key] | None = None,
        denial: Denial | None = None,
        ds: str | Iterable[RRset] | None = None,
    ) -> Zone:
        """Serve and delegate the zone at the origin."""
        keys = [self.key()] if keys is None else keys
        return self.tree.add(Zone(self.origin, text, keys, denial), ds=ds)

    def at(self, origin: Name) -> "Site":
        return Site(self.tree, origin, self.numbers, self._shared)

    def beside(self, label: str) -> "Site":
        return self.at(Name((label, *self.origin.parent().labels)))

    def below(self, label: str) -> "Site":
        return self.at(Name((*label.split("."), *self.origin.labels)))

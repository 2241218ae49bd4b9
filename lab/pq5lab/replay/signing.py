"""Signs the zones, children first, so that each parent has their DS records."""

import collections
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.replay import names, schemes
from pq5lab.replay.schemes import Scheme
from pq5lab.replay.zones import NS, Role, Zone, Zones

_SPARE_NUMBERS = range(200, 250)


class SignedTree:
    """`levels` has the origins by their distance from the root, and `arguments` what pq5-serve
    needs for each."""

    def __init__(self, lab: Lab, zones: Zones, plan: Mapping[Role, Scheme]) -> None:
        self._lab, self._zones, self._plan = lab, zones, plan
        different = {scheme.name.lower() for scheme in plan.values() if scheme.needs_number}
        self._numbers = dict(zip(sorted(different), _SPARE_NUMBERS, strict=False))
        self._children = collections.defaultdict(list)
        for origin in zones.keys() - {names.ROOT}:
            self._children[names.closest(names.parent(origin), zones)].append(origin)
        self.levels = [[names.ROOT]]
        while below := [child for origin in self.levels[-1] for child in self._children[origin]]:
            self.levels.append(below)
        self.arguments: dict[bytes, list[str | Path]] = {}
        self.ds: dict[bytes, str] = {}
        self._sign_all()

    @property
    def resolver_options(self) -> str:
        return "".join(f"val-algorithm: {n} {name}\n" for name, n in self._numbers.items())

    def _sign_all(self) -> None:
        title = f"{self._plan['zone'].given}: signing"
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            with tqdm(None, title, len(self._zones), False, unit=" zones", disable=None) as bar:
                for level in reversed(self.levels):
                    for _ in pool.map(self._sign, level):
                        bar.update()
        finally:
            pool.shutdown(cancel_futures=True)

    def _sign(self, origin: bytes) -> None:
        zone, file = self._zones[origin], self._lab.folder("zone") / "unsigned"
        self._write(zone, file)
        if zone.role == "unsigned":
            self.arguments[origin], self.ds[origin] = [file], ""
            return
        scheme = self._plan[zone.role]
        try:
            self._run_signer(origin, scheme, file)
        except LabError as error:
            raise LabError(
                f"cannot sign {names.text(origin)} with {scheme.given}: {error}"
            ) from None
        file.unlink()

    def _write(self, zone: Zone, file: Path) -> None:
        children = set(self._children[zone.origin])
        with file.open("w") as output:
            output.writelines(f"{line}\n" for line in zone.records)
            for child, ds in zone.delegations.items():
                output.writelines(f"{line}\n" for line in ds if child not in children)
            for child in children:
                if child not in zone.delegations:
                    output.write(f"{names.text(child)} {NS}\n")
                output.write(self.ds[child])

    def _run_signer(self, origin: bytes, scheme: Scheme, file: Path) -> None:
        folder, name, signed = file.parent, names.text(origin), file.with_name("signed")
        number = self._numbers.get(scheme.name.lower(), 0)
        ksk, zsk = scheme.key(folder, name, number, "-k"), scheme.key(folder, name, number)
        denial: list[str | Path] = ["--nsec3"] if scheme.denial == "nsec3" else []
        self.arguments[origin] = [signed]
        if vrf := scheme.denial.partition("nsec5-")[2]:
            key = schemes.keygen(folder, name, "--nsec5", vrf)
            denial = ["--nsec5", key]
            self.arguments[origin] += ["--nsec5-key", key]
        schemes.run_tool("pq5-signzone", "-q", *denial, "-f", signed, file, ksk, zsk)
        digest = Path(f"{ksk}.ds").read_text().split()[-4:]
        self.ds[origin] = f"{name} 86400 IN DS {' '.join(digest)}\n"

"""Authoritative servers that run as processes: NSD and pq5-serve."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.programs import locations
from pq5lab.programs.daemon import Daemon

_NSD_CONFIG = """\
remote-control:
control-enable: no
server:
ip-address: {endpoint}
zonesdir: "{directory}"
xfrdir: "{directory}"
zonelistfile: "zone.list"
xfrdfile: ""
database: ""
pidfile: ""
username: ""
chroot: ""
rrl-ratelimit: 0
rrl-whitelist-ratelimit: 0
"""


class Nsd(Daemon):
    """`zones` maps each origin to the text of its zone file."""

    def __init__(
        self,
        lab: Lab,
        zones: Mapping[str, str],
        endpoint: Endpoint | None = None,
        options: str = "",
    ) -> None:
        super().__init__(lab, "nsd", endpoint)
        config = _NSD_CONFIG.format(endpoint=self.endpoint, directory=self.directory) + options
        for index, (origin, text) in enumerate(zones.items()):
            config += (
                f'\nzone:\nname: "{origin}"\nzonefile: "{self.write(f"{index}.zone", text)}"\n'
            )
        self.command = [locations.system("nsd"), "-d", "-c", self.write("nsd.conf", config)]
        self.start()


class Pq5Serve(Daemon):
    """`arguments` are all but --listen: options, then zone files."""

    def __init__(
        self, lab: Lab, arguments: Sequence[str | Path], endpoint: Endpoint | None = None
    ) -> None:
        super().__init__(lab, "pq5-serve", endpoint)
        self.command = [locations.staged("pq5-serve"), "--listen", str(self.endpoint), *arguments]
        self.start()

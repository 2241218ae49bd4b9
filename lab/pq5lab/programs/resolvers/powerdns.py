"""PowerDNS Recursor."""

from pathlib import Path

from pq5lab.lab import Lab
from pq5lab.programs import locations, process
from pq5lab.programs.daemon import Daemon
from pq5lab.server.hierarchy import World

_CONFIG = """\
local-address={endpoint.host}
local-port={endpoint.port}
query-local-address=127.0.0.1
socket-dir={directory}
hint-file={directory}/root.hints
lua-config-file={directory}/anchors.lua
forward-zones-file={directory}/stubs
dont-query=
dnssec=validate
extended-resolution-errors=yes
security-poll-suffix=
disable-syslog=yes
threads=1
pdns-distributes-queries=no
"""


class PowerDnsRecursor(Daemon):
    """One worker thread. `options` are further lines of recursor.conf."""

    def __init__(
        self, lab: Lab, world: World, options: str = "", binary: Path | None = None
    ) -> None:
        super().__init__(lab, "pdns_recursor")
        self.write("root.hints", world.hints)
        self.write("anchors.lua", "clearTA()\n" + "".join(map(_anchor, world.anchors)))
        stubs = ({".": world.root, **world.stubs} if world.root.port != 53 else world.stubs).items()
        self.write("stubs", "".join(f"{zone}={at.host}:{at.port}\n" for zone, at in stubs))
        config = _CONFIG.format(endpoint=self.endpoint, directory=self.directory)
        self.write("recursor.conf", f"{config}{options}\n")
        binary = binary or locations.system("pdns_recursor")
        self.command = [binary, f"--config-dir={self.directory}"]
        # From version 5.2 on, settings that are not YAML must be asked for.
        usage = process.run([binary, "--help"], check=False).stdout
        if "--enable-old-settings" in usage:
            self.command = [*self.command, "--enable-old-settings"]
        self.start()


def _anchor(ds: str) -> str:
    owner, _, _, _, rdata = ds.split(maxsplit=4)
    return f"addTA('{owner}', '{rdata}')\n"

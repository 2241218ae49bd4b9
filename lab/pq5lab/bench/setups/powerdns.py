"""PowerDNS in narrow mode, which signs an NSEC3 white lie for every missing name."""

from pq5lab.lab import Lab
from pq5lab.programs import locations, process, zonetools
from pq5lab.programs.daemon import Daemon

_CONFIG = """\
launch=bind
bind-config={directory}/zones.conf
bind-dnssec-db={directory}/keys.db
local-address={endpoint.host}
local-port={endpoint.port}
socket-dir={directory}
disable-syslog=yes
security-poll-suffix=
receiver-threads=1
distributor-threads=1
"""


class WhiteLies(Daemon):
    """Serves one zone with a fresh P-256 key, from one thread. `body` is as for zone_text."""

    def __init__(self, lab: Lab, origin: str, body: str = "") -> None:
        super().__init__(lab, "pdns_server")
        zonefile = self.write("zone", zonetools.zone_text(origin, self.endpoint, body))
        self.write("zones.conf", f'zone "{origin}" {{ type master; file "{zonefile}"; }};\n')
        self.write("pdns.conf", _CONFIG.format(directory=self.directory, endpoint=self.endpoint))
        self._pdnsutil("create-bind-db", f"{self.directory}/keys.db")
        self._pdnsutil("add-zone-key", origin, "ksk", "active", "ecdsa256")
        self._pdnsutil("set-nsec3", origin, "1 0 0 -", "narrow")
        digests = self._pdnsutil("export-zone-ds", origin).splitlines()
        self.ds = next(line.partition(";")[0] for line in digests if "SHA256 digest" in line)
        self.command = [locations.system("pdns_server"), f"--config-dir={self.directory}"]
        self.start()

    def _pdnsutil(self, *arguments: str) -> str:
        tool = locations.system("pdnsutil")
        return process.run([tool, f"--config-dir={self.directory}", *arguments]).stdout

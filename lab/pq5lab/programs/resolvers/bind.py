"""BIND's named as a resolver."""

from pathlib import Path

from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab, free_port
from pq5lab.programs import locations
from pq5lab.programs.daemon import Daemon
from pq5lab.server.hierarchy import World

_CONFIG = """\
controls {{ }};
trust-anchors {{ {anchors} }};
zone "." {{ type hint; file "root.hints"; }};
options {{
directory "{directory}";
pid-file none;
session-keyfile none;
port {port};
listen-on port {endpoint.port} {{ {endpoint.host}; }};
listen-on-v6 {{ none; }};
allow-recursion {{ 127.0.0.0/8; }};
query-source address 127.0.0.1;
trust-anchor-telemetry no;
dnssec-validation yes;
{options}
}};
"""


class Bind(Daemon):
    """One worker thread. `options` continue the options block."""

    def __init__(
        self, lab: Lab, world: World, options: str = "", binary: Path | None = None
    ) -> None:
        # named listens only on addresses that an interface lists.
        super().__init__(lab, "named", Endpoint("127.0.0.1", free_port()))
        self.write("root.hints", world.hints)
        anchors = [_anchor(record, "static") for record in world.anchors]
        anchors += [_anchor(key, "initial") for keys in world.managed.values() for key in keys]
        config = _CONFIG.format(
            anchors=" ".join(anchors),
            directory=self.directory,
            port=world.root.port,
            endpoint=self.endpoint,
            options=options,
        )
        binary = binary or locations.system("named")
        self.command = [binary, "-g", "-4", "-n", "1", "-c", self.write("named.conf", config)]
        self.start()

    def _is_ready(self) -> bool:
        # It answers while it is still loading its trust anchors.
        return " running\n" in self.log()


def _anchor(record: str, lifetime: str) -> str:
    owner, _, _, rdtype, *fields = record.split()
    kind = f"{lifetime}-ds" if rdtype == "DS" else f"{lifetime}-key"
    return f'"{owner}" {kind} {" ".join(fields[:3])} "{"".join(fields[3:])}";'

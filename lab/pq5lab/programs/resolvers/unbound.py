"""Unbound, with or without pq5."""

import socket
from pathlib import Path

from pq5lab.endpoint import Endpoint
from pq5lab.lab import Lab
from pq5lab.programs import locations, process
from pq5lab.programs.daemon import Daemon
from pq5lab.server.hierarchy import World

PQ5_OPTIONS = "val-nsec5: yes\nval-algorithm-preset: pq5\n"

# On a busy machine Unbound would otherwise repeat queries, and give up on the lab's servers.
SLOW_SERVERS = "infra-cache-min-rtt: 5000\ntcp-auth-query-timeout: 30000\n"
# It would also drop replies that have become old, and the lab's client asks only once.
PATIENT_OPTIONS = f"{SLOW_SERVERS}discard-timeout: 0\n"

_BASE = """\
server:
interface: {endpoint}
directory: "{directory}"
root-hints: "{directory}/root.hints"
chroot: ""
username: ""
pidfile: ""
use-syslog: no
do-ip6: no
do-not-query-localhost: no
local-zone: "test." nodefault
trust-anchor-signaling: no
val-log-level: 2
ede: yes
extended-statistics: yes
remote-control:
control-enable: yes
control-use-cert: no
control-interface: "{directory}/control"
server:
"""


class Unbound(Daemon):
    """`options` continue the server clause, override the lab's, and may open further clauses."""

    def __init__(
        self,
        lab: Lab,
        world: World,
        options: str = "",
        binary: Path | None = None,
        endpoint: Endpoint | None = None,
    ) -> None:
        super().__init__(lab, "unbound", endpoint)
        self.world = world
        self.binary = binary or locations.staged("unbound")
        self.config = self.directory / "unbound.conf"
        for zone, keys in world.managed.items():
            self.write(f"{zone}keys", "\n".join([*keys, ""]))
        self.configure(options)
        self.command = [self.binary, "-d", "-c", self.config]
        self.start()

    def configure(self, options: str) -> None:
        """Write the configuration afresh, as before a reload."""
        self.write("root.hints", self.world.hints)
        base = _BASE.format(endpoint=self.endpoint, directory=self.directory)
        if not self.lab.isolated:
            base += "outgoing-interface: 127.0.0.1\n"
        for zone in self.world.managed:
            base += f'auto-trust-anchor-file: "{self.directory}/{zone}keys"\n'
        self.config.write_text(f"{base}{world_options(self.world)}{options}\n")

    def control(self, *arguments: str, stdin: str = "", check: bool = True) -> str:
        """Run unbound-control and give all that it printed."""
        command: process.Command = [self.binary.with_name("unbound-control"), "-c", self.config]
        done = process.run([*command, *arguments], stdin=stdin, check=check)
        return done.stdout + done.stderr

    def stats(self) -> dict[str, float]:
        """The counters, which this does not reset."""
        pairs = (line.split("=") for line in self.remote("stats_noreset").splitlines())
        return {name: float(value) for name, value in pairs}

    def reload(self, command: str = "reload") -> None:
        """Return once the resolver serves again."""
        self.control(*command.split())
        # The first reply can come from the last turn of the old event loop. The second cannot.
        for _ in range(2):
            self.process.wait_until(self._is_ready, "reload")

    def remote(self, command: str) -> str:
        """Like control, but without the time that starting a program takes."""
        with socket.socket(socket.AF_UNIX) as link, link.makefile("r") as stream:
            link.settimeout(process.PATIENCE)
            link.connect(str(self.directory / "control"))
            link.sendall(f"UBCT1 {command}\n".encode())
            return stream.read()

    def _is_ready(self) -> bool:
        # A query would show in the counters and the logs.
        try:
            return "is running" in self.remote("status")
        except OSError:
            return False


def world_options(world: World) -> str:
    """Trust anchors and stubs, ending inside a server clause."""
    lines = [f'trust-anchor: "{anchor}"' for anchor in world.anchors]
    lines += [f'stub-zone:\nname: "{zone}"\nstub-addr: {at}' for zone, at in world.stubs.items()]
    if world.root.port != 53:
        # A stub for the root would be primed, and then asked on port 53.
        lines.append(f'forward-zone:\nname: "."\nforward-addr: {world.root}')
    return "\n".join([*lines, "server:\n"])

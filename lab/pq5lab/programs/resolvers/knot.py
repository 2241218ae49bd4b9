"""Knot Resolver's kresd."""

from pathlib import Path

from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs import locations
from pq5lab.programs.daemon import Daemon
from pq5lab.server.hierarchy import World

_CONFIG = """\
net.listen('{endpoint.host}', {endpoint.port})
net.ipv6 = false
option('ALLOW_LOCAL', true)
cache.size = 100 * MB
modules.unload('ta_signal_query')
modules.unload('detect_time_skew')
modules.load('hints')
hints.root_file('root.hints')
policy.add(policy.suffix(policy.PASS, {{todname('test.')}}))
trust_anchors.remove('.')
"""


class Knot(Daemon):
    """One process. `options` are further lines of Lua."""

    def __init__(
        self, lab: Lab, world: World, options: str = "", binary: Path | None = None
    ) -> None:
        if world.root.port != 53:
            raise LabError(
                "Knot Resolver iterates on port 53 only, which takes a network namespace or root"
            )
        super().__init__(lab, "kresd")
        self.write("root.hints", world.hints)
        anchors = "".join(f"trust_anchors.add('{anchor}')\n" for anchor in world.anchors)
        for zone, keys in world.managed.items():
            file = self.write(f"{zone}keys", "\n".join([*keys, ""]))
            anchors += f"trust_anchors.add_file('{file}')\n"
        config = f"{_CONFIG.format(endpoint=self.endpoint)}{anchors}{options}\n"
        binary = binary or locations.system("kresd")
        self.command = [binary, "-n", "-c", self.write("kresd.conf", config), self.directory]
        self.start()

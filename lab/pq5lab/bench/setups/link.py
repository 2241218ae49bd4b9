"""A slow link from the lab's network namespace to a new one. It delays every packet, TCP's too."""

import ipaddress
import itertools
import os
from dataclasses import dataclass
from pathlib import Path

from pq5lab.errors import LabError
from pq5lab.lab import Lab
from pq5lab.programs import locations, process

_ADDRESSES = ipaddress.IPv4Network("198.18.0.0/15")  # for benchmarks, RFC 2544
_NEAR_MAC, _FAR_MAC = "02:00:00:00:00:01", "02:00:00:00:00:02"
_ETHERNET_HEADER = 14
_serial = itertools.count()


@dataclass(frozen=True)
class Shape:
    """The same in each direction."""

    delay_ms: int
    kilobytes_per_second: int

    def __str__(self) -> str:
        rate = self.kilobytes_per_second
        return f"{self.delay_ms} ms, " + (
            f"{rate} KB/s" if rate < 1000 else f"{rate / 1000:g} MB/s"
        )


def congestion_control() -> str:
    """It matters: BBR paces the segments of a large answer."""
    return Path("/proc/sys/net/ipv4/tcp_congestion_control").read_text().strip()


def has_netem() -> bool:
    words = "qdisc add dev lo root netem delay 1ms"
    tc: process.Command = [locations.system("tc"), *words.split()]
    return process.run([locations.system("unshare"), "--net", *tc], check=False).returncode == 0


class Link:
    """Prefix a command with `far` to run it at `far_address`. It lasts as long as the lab."""

    def __init__(self, lab: Lab, shape: Shape, netem: bool) -> None:
        if not lab.isolated:
            raise LabError("a delayed link needs network namespaces, which are not allowed here")
        number = next(_serial)
        self._device = f"slow{number}"
        near_address, self.far_address = (str(_ADDRESSES[4 * number + host]) for host in (1, 2))
        holder = lab.spawn([locations.system("unshare"), "--net", "sleep", "infinity"])
        namespace = Path(f"/proc/{holder.pid}/ns/net")
        holder.wait_until(lambda: not namespace.samefile("/proc/self/ns/net"))
        self.far: process.Command = [locations.system("nsenter"), f"--net={namespace}"]
        if netem:
            self._join_with_netem(shape, holder.pid)
        else:
            for side in ([], self.far):
                _run(side, "ip", f"tuntap add {self._device} mode tap")
        self._bring_up([], (near_address, _NEAR_MAC), (self.far_address, _FAR_MAC))
        self._bring_up(self.far, (self.far_address, _FAR_MAC), (near_address, _NEAR_MAC))
        if not netem:
            self._join_with_wirefilter(lab, shape)

    def bytes_carried(self) -> int:
        """In both directions so far, with IP headers."""
        lines = Path("/proc/self/net/dev").read_text().splitlines()
        line = next(line for line in lines if line.split(":")[0].strip() == self._device)
        counts = [int(word) for word in line.split(":")[1].split()]
        return counts[0] + counts[8] - _ETHERNET_HEADER * (counts[1] + counts[9])

    def _join_with_netem(self, shape: Shape, far_pid: int) -> None:
        device = self._device
        # Unsegmented packets would pass with too few headers.
        end = f"{device} gso_max_segs 1"
        _run([], "ip", f"link add {end} type veth peer name {end} netns {far_pid}")
        netem = f"netem delay {shape.delay_ms}ms rate {8 * shape.kilobytes_per_second}kbit"
        for side in ([], self.far):
            _run(side, "tc", f"qdisc add dev {device} root {netem}")

    def _join_with_wirefilter(self, lab: Lab, shape: Shape) -> None:
        folder = lab.folder("link")
        os.mkfifo(folder / "console")  # both programs end with their input
        with_console = ["sh", "-c", 'exec "$@" <>"$0"', str(folder / "console")]
        hub = [str(locations.system("vde_switch")), "--hub", "--tap", self._device]
        hub += ["--sock", str(folder / "hub")]
        lab.spawn([*with_console, *self.far, *hub]).wait_until((folder / "hub/ctl").exists)
        wire = ["-d", str(shape.delay_ms), "-b", str(1000 * shape.kilobytes_per_second)]
        wire += ["-v", f"{folder}/hub:tap://{self._device}"]
        filtering = lab.spawn([*with_console, locations.system("wirefilter"), *wire])
        filtering.wait_until(lambda: "LOWER_UP" in _run([], "ip", f"link show {self._device}"))

    def _bring_up(self, side: process.Command, own: tuple[str, str], peer: tuple[str, str]) -> None:
        """Without ARP or IPv6, so that the link carries nothing but what is measured."""
        device = self._device
        _run(side, "ip", f"link set {device} address {own[1]} arp off")
        _run(side, "ip", f"link set {device} addrgenmode none", check=False)  # IPv6 may be absent
        _run(side, "ip", f"address add {own[0]}/30 dev {device}")
        _run(side, "ip", f"link set {device} up")
        _run(side, "ip", f"neighbour add {peer[0]} lladdr {peer[1]} dev {device} nud permanent")


def _run(side: process.Command, program: str, words: str, check: bool = True) -> str:
    return process.run([*side, locations.system(program), *words.split()], check=check).stdout

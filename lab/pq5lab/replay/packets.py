"""Finds the DNS messages in a pcap or pcapng file."""

import collections
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dpkt  # type: ignore[import-untyped]
from tqdm import tqdm

from pq5lab.errors import LabError

_MAX_STREAMS = 10_000
_MAX_EARLY_SEGMENTS = 64
_NOT_DNS = "packet(s) that are neither UDP nor TCP"


def _raw_ip(frame: bytes) -> Any:
    return dpkt.ip6.IP6(frame) if frame[:1] >= b"\x60" else dpkt.ip.IP(frame)


# By pcap's link type.
_DECODERS: dict[int, Callable[[bytes], Any]] = {
    **dict.fromkeys((0, 108), lambda frame: _raw_ip(frame[4:])),
    1: lambda frame: dpkt.ethernet.Ethernet(frame).data,
    **dict.fromkeys((12, 14, 101, 228, 229), _raw_ip),
    113: lambda frame: dpkt.sll.SLL(frame).data,
    276: lambda frame: dpkt.sll2.SLL2(frame).data,
}


@dataclass
class _Stream:
    """One direction of a TCP connection."""

    expected: int
    data: bytes = b""
    early: dict[int, bytes] = field(default_factory=dict)

    def add(self, sequence: int, payload: bytes) -> Iterator[bytes]:
        if len(self.early) < _MAX_EARLY_SEGMENTS:
            self.early[sequence] = payload
        while due := [at for at in self.early if (self.expected - at) % 2**32 < 2**31]:
            fresh = self.early.pop(due[0])[(self.expected - due[0]) % 2**32 :]
            self.data += fresh
            self.expected += len(fresh)
        while len(self.data) >= (end := 2 + int.from_bytes(self.data[:2])):
            yield self.data[2:end]
            self.data = self.data[end:]

    @property
    def incomplete(self) -> bool:
        return bool(self.data or self.early)


def payloads(path: Path, skipped: collections.Counter[str]) -> Iterator[bytes]:
    """Each datagram, and each length-prefixed piece of a stream. They need not be DNS."""
    streams: dict[object, _Stream] = {}
    gaps = 0
    for ip in _packets(path, skipped):
        segment = ip.data
        if _is_fragment(ip):
            skipped["IP fragment(s)"] += 1
        elif isinstance(segment, dpkt.udp.UDP):
            yield bytes(segment.data)
        elif isinstance(segment, dpkt.tcp.TCP):
            flow, opens = (
                (ip.src, segment.sport, ip.dst, segment.dport),
                segment.flags & dpkt.tcp.TH_SYN,
            )
            start = segment.seq + bool(opens)
            stream = streams.pop(flow, None)
            if opens or not stream:
                gaps += bool(stream and stream.incomplete)
                stream = _Stream(start)
            streams[flow] = stream
            if segment.data:
                yield from stream.add(start, bytes(segment.data))
            if len(streams) > _MAX_STREAMS:
                gaps += streams.pop(next(iter(streams))).incomplete
        else:
            skipped[_NOT_DNS] += 1
    gaps += sum(stream.incomplete for stream in streams.values())
    skipped["TCP stream(s) from a missing segment on"] += gaps


def _is_fragment(ip: Any) -> bool:
    if isinstance(ip, dpkt.ip.IP):
        return bool(ip.mf or ip.offset)
    return dpkt.ip.IP_PROTO_FRAGMENT in ip.extension_hdrs


def _packets(path: Path, skipped: collections.Counter[str]) -> Iterator[Any]:
    for decode, frame in _frames(path, skipped):
        try:
            ip = decode(frame)
        except (dpkt.Error, IndexError, AttributeError):  # dpkt lets the last two out
            skipped["malformed packet(s)"] += 1
            continue
        if isinstance(ip, dpkt.ip.IP | dpkt.ip6.IP6):
            yield ip
        else:
            skipped[_NOT_DNS] += 1


def _frames(
    path: Path, skipped: collections.Counter[str]
) -> Iterator[tuple[Callable[[bytes], Any], bytes]]:
    with path.open("rb") as file:
        try:
            reader = dpkt.pcap.UniversalReader(file)
        except (dpkt.Error, ValueError, struct.error):
            raise LabError(f"{path}: not a pcap or pcapng file") from None
        if not (decode := _DECODERS.get(reader.datalink())):
            raise LabError(f"{path}: link type {reader.datalink()} is not supported")
        try:
            for _, frame in tqdm(reader, "reading", unit=" packets", leave=False, disable=None):
                yield decode, frame
        except (dpkt.Error, ValueError, struct.error):
            skipped["cut-off or damaged end of the file"] += 1

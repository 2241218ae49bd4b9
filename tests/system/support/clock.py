"""Resolvers whose time of day a test can move on, so that TTLs and hold-downs cost no waiting."""

import struct

from pq5lab.programs import locations
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS
from pq5lab.signer.keys import CURRENT, DAY, Validity
from support.preload import PreloadedUnbound, preloading

FOR_YEARS = Validity(CURRENT.inception, CURRENT.inception + 3650 * DAY)


class Clock:
    """Timers keep real time, so RFC 5011 probes happen only when a question needs the keys."""

    def __init__(self, lab):
        self.lab = lab
        self.offset = 0
        self.resolvers = []
        self._path = lab.folder("clock") / "offset"
        self._path.write_bytes(bytes(8))

    def unbound(self, world, options="", stock=False):
        binary = locations.stock("unbound") if stock else None
        options = PATIENT_OPTIONS + options
        self.resolvers.append(_ClockedUnbound(self.environment(), self.lab, world, options, binary))
        return self.resolvers[-1]

    def environment(self):
        return preloading("clock.c") | {"PQ5_TEST_CLOCK": str(self._path)}

    def advance(self, seconds):
        """Waits for lookups in the background, whose answers would otherwise be cached as new."""
        for resolver in self.resolvers:
            resolver.process.wait_until(resolver.is_idle, "finish its lookups")
        self.jump(seconds)

    def jump(self, seconds):
        self.offset += seconds
        with self._path.open("r+b") as file:
            file.write(struct.pack("q", self.offset))


class _ClockedUnbound(PreloadedUnbound):
    def is_idle(self):
        return len(self.remote("dump_requestlist").splitlines()) <= 2

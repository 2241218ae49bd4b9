"""Resolvers whose time of day a test can move on, so that TTLs and hold-downs cost no waiting."""

import functools
import os
import struct
import tempfile
from pathlib import Path

from pq5lab.programs import locations, process
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, Unbound
from pq5lab.signer.keys import CURRENT, DAY, Validity

FOR_YEARS = Validity(CURRENT.inception, CURRENT.inception + 3650 * DAY)

_folder = tempfile.TemporaryDirectory(prefix="pq5-clock-")


@functools.cache
def _library():
    path = Path(_folder.name) / "clock.so"
    process.run(["cc", "-shared", "-fPIC", "-o", path, Path(__file__).with_suffix(".c")])
    return path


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
        self.resolvers.append(_ClockedUnbound(self, world, PATIENT_OPTIONS + options, binary))
        return self.resolvers[-1]

    def environment(self):
        return {
            "LD_PRELOAD": str(_library()),
            "PQ5_TEST_CLOCK": str(self._path),
            "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        }

    def advance(self, seconds):
        """Waits for lookups in the background, whose answers would otherwise be cached as new."""
        for resolver in self.resolvers:
            resolver.process.wait_until(resolver.is_idle, "finish its lookups")
        self.offset += seconds
        with self._path.open("r+b") as file:
            file.write(struct.pack("q", self.offset))


class _ClockedUnbound(Unbound):
    def __init__(self, clock, *arguments):
        self._clock = clock
        super().__init__(clock.lab, *arguments)

    def start(self):
        self.process = self.lab.spawn(self.command, self.directory, self._clock.environment())
        self.process.wait_until(self._is_ready)

    def is_idle(self):
        return len(self.remote("dump_requestlist").splitlines()) <= 2

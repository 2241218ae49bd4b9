"""The CPU time of other processes, which a busy machine changes far less than wall time."""

import contextlib
import ctypes
import os
import time
from collections.abc import Iterator
from pathlib import Path

from pq5lab.errors import LabError

_libc = ctypes.CDLL(None)


class CpuClock:
    """User and system time of a running process, its threads, and the children that it has now."""

    def __init__(self, pid: int) -> None:
        self._clocks = [_clock_of(member) for member in _family(pid)]

    def microseconds(self) -> float:
        return sum(map(time.clock_gettime_ns, self._clocks)) / 1000

    def core_share(self, seconds: float) -> float:
        """Waits that long. It divides by the time that really passed, which may be more."""
        started, before = time.monotonic(), self.microseconds()
        time.sleep(seconds)
        return (self.microseconds() - before) / 1e6 / (time.monotonic() - started)


@contextlib.contextmanager
def taking_turns() -> Iterator[None]:
    """Keep this process and its children on one core, where each runs until its queue is empty.

    A resolver then finds work waiting, as a busy one does. Otherwise its cost depends on how often
    a slow server lets it fall asleep, and on whether it must be woken on another core.
    """
    cores = os.sched_getaffinity(0)
    _schedule({max(cores)}, os.SCHED_BATCH)
    try:
        yield
    finally:
        _schedule(cores, os.SCHED_OTHER)


def _schedule(cores: set[int], policy: int) -> None:
    for member in _family(os.getpid()):
        for thread in _threads(member):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cores)
                os.sched_setscheduler(int(thread.name), policy, os.sched_param(0))


def _clock_of(pid: int) -> int:
    clock = ctypes.c_int()
    if _libc.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise LabError(f"process {pid} has no CPU clock")
    return clock.value


def _family(pid: int) -> list[int]:
    """A thread or a child may end at any moment of the walk."""
    children: list[str] = []
    for thread in _threads(pid):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            children += (thread / "children").read_text().split()
    return [pid, *(member for child in children for member in _family(int(child)))]


def _threads(pid: int) -> list[Path]:
    try:
        return list(Path(f"/proc/{pid}/task").iterdir())
    except (FileNotFoundError, ProcessLookupError):
        return []

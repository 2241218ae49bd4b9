"""Sets the soak up, disturbs it on a schedule, and reports."""

import argparse
import itertools
import json
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from pq5lab.command_line import run_program
from pq5lab.lab import Lab
from pq5lab.programs.resolvers.unbound import PATIENT_OPTIONS, PQ5_OPTIONS, Unbound
from pq5lab.programs.sample_tree import SampleTree
from pq5lab.soak import gauges, questions
from pq5lab.soak.referee import Referee
from pq5lab.table import table

_THREADS = 4
# Small caches fill early, so that later growth is a leak. Short lives make keys be fetched again.
# With few TCP slots free, Unbound would hang up on a client that a busy machine delays.
_OPTIONS = f"""
num-threads: {_THREADS}
incoming-num-tcp: 100
arrf: yes
msg-cache-size: 1m
rrset-cache-size: 4m
cache-max-ttl: 45
val-bogus-ttl: 5
infra-host-ttl: 15
val-log-level: 0
val-timing-log: "timing.jsonl"
"""
_RELOADS = ("fast_reload", "reload_keep_cache", "reload")
_RELOAD_EVERY, _KILL_EVERY, _DOWN_FOR, _SAMPLE_EVERY = 30, 100, 8, 5  # seconds


class _Soak:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        tree = SampleTree(lab)
        self._reloaded = tree.serve(questions.OVER_ARRF, ["--arrf"])
        tree.serve(questions.OVER_TCP, without_ds=questions.INSECURE)
        self._killed = tree.serve(questions.KILLED, ["--arrf"])
        self._resolver = Unbound(lab, tree.finish(), PQ5_OPTIONS + PATIENT_OPTIONS + _OPTIONS)
        self._referee = Referee(self._resolver.endpoint)
        self._reloads = itertools.cycle(_RELOADS)
        self._samples: list[gauges.Sample] = []
        self._busy_threads: set[int] = set()

    def run(self, seconds: int, rate: int, chance: random.Random) -> None:
        start = time.monotonic()
        with ThreadPoolExecutor(max_workers=40 * rate) as pool:
            chores = []
            for tick in range(seconds * rate):
                time.sleep(max(0, start + tick / rate - time.monotonic()))
                pool.submit(self._referee.ask, questions.draw(chance))
                second, within = divmod(tick, rate)
                if within:
                    continue
                if second % _SAMPLE_EVERY == 0:
                    self._sample(second)
                if second % _RELOAD_EVERY == _RELOAD_EVERY - 1:
                    chores.append(pool.submit(self._reload))
                if second % _KILL_EVERY == _KILL_EVERY // 2:
                    chores.append(pool.submit(self._outage))
            for chore in chores:
                chore.result()
        self._lab.check()
        self._resolver.stop()

    def _sample(self, second: int) -> None:
        self._resolver.process.check()
        self._samples.append(gauges.sample(self._resolver.process.pid, second))
        if second % 60 == 0:
            counts = self._referee.counts
            print(
                f"minute {second // 60:3}: {counts.total():7} replies, {counts['wrong']} wrong,"
                f" {self._samples[-1].resident_kib} KiB resident,"
                f" {self._samples[-1].descriptors} descriptors",
                flush=True,
            )

    def _reload(self) -> None:
        stats = self._resolver.stats()
        self._busy_threads |= {n for n in range(_THREADS) if stats[f"thread{n}.num.queries"]}
        self._reloaded.process.signal(signal.SIGHUP)
        with self._referee.reloads.going_on():
            self._resolver.reload(next(self._reloads))

    def _outage(self) -> None:
        with self._referee.outages.going_on():
            self._killed.process.kill()
            time.sleep(_DOWN_FOR)
            self._killed.start()

    def report(self) -> list[str]:
        """Print the totals, and give what went wrong."""
        referee, seen = self._referee, Counter[str]()
        with (self._resolver.directory / "timing.jsonl").open() as log:
            for record in map(json.loads, log):
                seen.update(
                    f"{key} {record[key]}" for key in ("transport", "denial") if record[key]
                )
        thirds = [
            self._samples[len(self._samples) * n // 3 : len(self._samples) * (n + 1) // 3]
            for n in range(3)
        ]
        rows = [
            *sorted({"wrong": 0, **referee.counts}.items()),
            *((f"validated with {what}", count) for what, count in sorted(seen.items())),
            ("reloads", len(referee.reloads.spans)),
            ("server kills", len(referee.outages.spans)),
            *(
                (f"peak KiB resident, third {n}", max(s.resident_kib for s in third))
                for n, third in enumerate(thirds, 1)
            ),
        ]
        print(f"\n{table(('what', 'count'), rows)}")
        wanted = ("transport arrf", "transport tcp", "denial nsec5")
        faults = [f"nothing was validated with {what}" for what in wanted if not seen[what]]
        if len(self._busy_threads) < _THREADS:
            faults.append(f"only {len(self._busy_threads)} threads got queries")
        return faults + gauges.growth(self._samples) + referee.faults[:50]


def main() -> int:
    parser = argparse.ArgumentParser(prog="soak")
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--rate", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.minutes < 1 or not 1 <= options.rate <= 200:
        parser.error("--minutes must be at least 1, and --rate from 1 to 200")
    with Lab() as lab:
        soak = _Soak(lab)
        soak.run(60 * options.minutes, options.rate, random.Random(options.seed))
        faults = soak.report()
    print("", *faults, "soak: FAILED" if faults else "soak: passed", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    run_program("soak", main)

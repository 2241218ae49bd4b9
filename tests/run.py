"""Runs test programs side by side for scripts/test, and adds up their results."""

import argparse
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

TESTS = Path(__file__).resolve().parent
TIME_LIMIT = 1200 + float(os.environ.get("PQ5_HISTORY_SECONDS", 0))
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_stack_use_after_return=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "TSAN_OPTIONS": f"second_deadlock_stack=1:suppressions={TESTS / 'tsan.supp'}",
}
# The feature is not there to be tested.
FEATURE_SKIP = re.compile(r"this build|OpenSSL 3\.5")


@dataclass
class Result:
    passed: int = 0
    failed: int = 0
    skips: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {len(self.skips)} skipped"


@dataclass
class Job:
    name: str
    command: list[str]
    read: Callable[[str], Result]
    module_folder: Path | None = None
    process: subprocess.Popen[bytes] | None = None

    def stop(self) -> None:
        """Ends the job and any server that it left behind."""
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


def read_check(output: str) -> Result:
    counts = re.search(r"^(\d+) passed, (\d+) failed, \d+ skipped$", output, re.M)
    if not counts:
        return Result(failed=1)
    return Result(int(counts[1]), int(counts[2]), re.findall(r"^SKIPPED (.*)", output, re.M))


def read_unittest(output: str) -> Result:
    summary = re.search(r"^Ran (\d+) tests? in .*\n\n(.*)", output, re.M)
    if not summary:
        return Result(failed=1)
    counts = {key: int(value) for key, value in re.findall(r"(\w[\w ]*)=(\d+)", summary[2])}
    failed = sum(counts.get(key, 0) for key in ("failures", "errors", "unexpected successes"))
    skips = re.findall(r"\bskipped ['\"](.*)['\"]$", output, re.M)
    skips += ["no reason given"] * (counts.get("skipped", 0) - len(skips))
    return Result(len(re.findall(r"(?:^|\.\.\. )ok$", output, re.M)), failed, skips)


def unbound_job(work: Path, release: Path) -> Job:
    expected = {path.name for path in release.glob("testdata/*.rpl")}

    def read(output: str) -> Result:
        passed = set(re.findall(r"testdata/(\S+\.rpl) +OK$", output, re.M))
        return Result(len(passed), len(expected - passed) if expected else 1)

    return Job("unbound-scenarios", ["make", "-s", "-C", str(work), "unbound-test"], read)


def system_jobs(selection: str) -> list[Job]:
    pattern, dot, rest = selection.partition(".")
    paths = sorted((TESTS / "system").glob(f"*/{pattern}.py"))
    if not paths:
        sys.exit(f"test: error: no module in tests/system matches '{pattern}'")
    folders = {path.stem + dot + rest: path.parent for path in paths}
    unittest = [sys.executable, "-m", "unittest", "-v"]
    return [
        Job(f"system-{name}", [*unittest, name], read_unittest, module_folder=folder)
        for name, folder in folders.items()
    ]


def environment(job: Job, log: Path) -> dict[str, str]:
    """Sanitizers write to files, where a report is found even if no test notices the crash."""
    variables = os.environ | {
        name: f"{options}:log_path={log}.report:{os.environ.get(name, '')}"
        for name, options in SANITIZER_OPTIONS.items()
    }
    if job.module_folder:
        variables["PYTHONPATH"] += f":{job.module_folder}"
    return variables


def execute(job: Job, log: Path) -> list[str]:
    """Returns what went wrong around the tests themselves."""
    with log.open("wb") as file:
        job.process = process = subprocess.Popen(
            job.command,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            env=environment(job, log),
            start_new_session=True,
        )
    try:
        status = process.wait(TIME_LIMIT)
        problems = [f"exit status {status}"] if status else []
    except subprocess.TimeoutExpired:
        problems = [f"no end after {TIME_LIMIT:.0f} s"]
    job.stop()
    reports = sorted(log.parent.glob(log.name + ".report.*"))
    return problems + [report.read_text(errors="replace") for report in reports[:3]]


def may_skip(reason: str) -> bool:
    """PQ5_SKIPS is any, features or none. Whoever has no folder of vectors may skip their tests."""
    allowed = os.environ.get("PQ5_SKIPS", "features" if os.environ.get("CI") else "any")
    vectors = Path(os.environ["PQ5_VECTORS"])
    if allowed == "any" or (f"{vectors}/" in reason and not vectors.exists()):
        return True
    return allowed == "features" and bool(FEATURE_SKIP.search(reason))


def run(job: Job, logs: Path) -> tuple[Result, str]:
    log = logs / f"{job.name}.log"
    start = time.monotonic()
    problems = execute(job, log)
    output = log.read_text(errors="replace")
    result = job.read(output)
    for skip in [skip for skip in result.skips if not may_skip(skip)]:
        result.skips.remove(skip)
        result.failed += 1
        problems.append(f"this run may not skip: {skip}")
    if problems or not (result.passed or result.skips):
        result.failed = max(result.failed, 1)

    verdict = "FAIL" if result.failed else "ok"
    lines = [f"{verdict:4} {job.name}: {result} ({time.monotonic() - start:.0f} s)"]
    lines += [f"     skipped: {skip}" for skip in sorted(set(result.skips))]
    if result.failed:
        lines += [*output.splitlines()[-120:], *problems, f"     whole output: {log}"]
    return result, "\n".join(lines)


def run_all(jobs: list[Job], workers: int, logs: Path) -> Result:
    total = Result()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for future in as_completed([pool.submit(run, job, logs) for job in jobs]):
                result, text = future.result()
                print(text, flush=True)
                total.passed += result.passed
                total.failed += result.failed
                total.skips += result.skips
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for job in jobs:
                job.stop()
    return total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--logs", type=Path, required=True)
    parser.add_argument("--unit", action="append", type=Path, default=[])
    parser.add_argument("--system", action="append", default=[])
    parser.add_argument("--unbound", nargs=2, type=Path, metavar=("WORK", "RELEASE"))
    options = parser.parse_args()

    jobs = [unbound_job(*options.unbound)] if options.unbound else []
    jobs += [job for selection in options.system for job in system_jobs(selection)]
    jobs += [Job(f"unit-{path.name}", [str(path)], read_check) for path in options.unit]
    shutil.rmtree(options.logs, ignore_errors=True)
    options.logs.mkdir(parents=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    total = run_all(jobs, options.jobs, options.logs)
    print(total)
    return 1 if total.failed or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())

"""A child process that is logged, waited for, and stopped by its id."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pq5lab.errors import LabError

PATIENCE = 60.0  # seconds; only a failure waits this long
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")

Command = Sequence[str | Path]


def wait_until(condition: Callable[[], object], what: str, timeout: float = PATIENCE) -> None:
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)


def run(
    command: Command, *, cwd: Path | None = None, stdin: str = "", check: bool = True
) -> subprocess.CompletedProcess[str]:
    """Run a program to its end. A crash or a sanitizer report raises even without check."""
    done = subprocess.run(
        command, cwd=cwd, input=stdin, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode < 0 or SANITIZER_REPORT.search(done.stderr) or (check and done.returncode):
        line = " ".join(map(str, command))
        raise LabError(f"{line} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class Process:
    """Starts at once, by default in the folder of its log."""

    def __init__(
        self,
        command: Command,
        log: Path,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        self.name = Path(command[0]).name
        self._log = log
        self._stopped = False
        with log.open("ab") as output:
            self._child = subprocess.Popen(
                command,
                cwd=cwd or log.parent,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.pid = self._child.pid

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def wait_until(self, condition: Callable[[], object], what: str = "start") -> None:
        """Like wait_until, but gives up once the process has ended without bringing it about."""

        def done() -> bool:
            has_ended = self._child.poll() is not None  # first, as its last words may count
            if condition():
                return True
            if has_ended:
                self._check_alive()
            return False

        wait_until(done, f"{self.name} to {what}")

    def wait_for_log(self, text: str, count: int = 1) -> None:
        self.wait_until(lambda: self.log().count(text) >= count, f"log {text!r}")

    def wait(self) -> int:
        """The status with which the process ends by itself."""
        wait_until(lambda: self._child.poll() is not None, f"{self.name} to end")
        self._stopped = True
        self._check_sanitizers()
        return self._child.returncode

    def check(self) -> None:
        """Raise if the process has died or a sanitizer has spoken."""
        if not self._stopped:
            self._check_alive()
            self._check_sanitizers()

    def stop(self) -> None:
        """Raise unless the process ends cleanly. Does nothing the second time."""
        if self._stopped:
            return
        self._stopped = True
        self._child.terminate()
        try:
            status = self._child.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
            raise self._failure("ignored SIGTERM") from None
        self._check_sanitizers()
        if status not in (0, -signal.SIGTERM, -signal.SIGINT):
            raise self._failure(f"ended with status {status}")

    def kill(self) -> None:
        """End the process as a power cut would."""
        self.check()
        self._stopped = True
        self._child.kill()
        self._child.wait()

    def _check_alive(self) -> None:
        if self._child.poll() is not None:
            self._stopped = True
            raise self._failure(f"ended with status {self._child.returncode}")

    def _check_sanitizers(self) -> None:
        log = self.log()
        if report := SANITIZER_REPORT.search(log):
            raise LabError(f"{self.name} has a sanitizer report:\n{log[report.start() :][:8000]}")

    def _failure(self, event: str) -> LabError:
        self._check_sanitizers()
        return LabError(f"{self.name} {event}. Its log ends:\n{self.log()[-3000:]}")

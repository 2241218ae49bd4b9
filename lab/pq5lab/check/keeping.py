"""--keep: the hierarchy and the resolver stay up, for questions of the user's own."""

import os
import shlex
import signal
import sys
import threading
from collections.abc import Iterator

from pq5lab.check.model import Ask, Run, Status, Trial, dig_option
from pq5lab.check.suite import Suite
from pq5lab.endpoint import Endpoint


def keep(run: Run, suite: Suite, resolver: Endpoint, own_users: bool) -> None:
    """Return once a signal comes. `own_users` says that the lab has a user namespace."""
    ended = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ended.set())
    dig = f"dig @{resolver.host} -p {resolver.port}"
    if suite.tree.lab.isolated:
        users = " --user --preserve-credentials" if own_users else ""
        dig = f"nsenter --target {os.getpid()}{users} --net {dig}"
    lines = [""]
    for result in run.having(Status.FAIL):
        if trial := suite.trials.get(result.name):
            lines += [f"# {result.name}", *(f"{dig} {words}" for words in _questions(trial))]
    if len(lines) == 1:
        lines.append(f"{dig} {suite.unsigned.question}")
    lines.append(f"# Files are in {suite.tree.lab.directory}. Serving until Ctrl-C.")
    sys.stdout.flush()
    print("\n".join(lines), file=sys.stderr, flush=True)
    while not ended.wait(1):
        suite.tree.lab.check()


def _questions(trial: Trial) -> Iterator[str]:
    earlier = [step.question for step in trial.before if isinstance(step, Ask)]
    for question in (*earlier, trial.question):
        options = (dig_option(*item) for item in question.options().items())
        yield shlex.join([str(question.name), question.rdtype, *options])

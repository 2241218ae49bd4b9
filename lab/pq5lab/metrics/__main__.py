"""Prints pq5's counters as Prometheus text, for node_exporter's textfile collector."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from pq5lab.command_line import add_version, output_file, run_program
from pq5lab.errors import LabError
from pq5lab.metrics import exposition
from pq5lab.programs import locations

NAME = "pq5-metrics"
PATIENCE = 20  # seconds


def _ask(config: str | None) -> str:
    command = [
        str(locations.staged("unbound-control")),
        *(["-c", config] if config else []),
        "stats_pq5",
    ]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
    except subprocess.TimeoutExpired:
        raise LabError(f"the resolver did not answer in {PATIENCE} s") from None
    if done.returncode and not done.stdout:
        raise LabError(f"cannot ask the resolver: {done.stderr.strip()}")
    return done.stdout


def _replace(path: Path, text: str) -> None:
    """In one step, so that the collector never reads half of it."""
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_text(text)
        draft.chmod(0o644)
        os.replace(draft, path)


def main() -> int:
    parser = argparse.ArgumentParser(prog=NAME, description=__doc__)
    parser.add_argument("-c", "--config", metavar="CONF", help="the resolver's unbound.conf")
    parser.add_argument("-o", "--output", type=output_file, metavar="FILE", help="replace FILE")
    add_version(parser)
    given = parser.parse_args()
    if given.output and given.output.exists() and not given.output.is_file():
        parser.error(f"{given.output} is not a regular file")
    text = exposition.up(False)
    try:
        text = exposition.metrics(_ask(given.config))
    finally:
        if given.output:
            _replace(given.output, text)  # after a failure too: old figures would look healthy
    if not given.output:
        print(text, end="")
    return 0


if __name__ == "__main__":
    run_program(NAME, main, error_status=1)

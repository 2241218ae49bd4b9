"""Copies the configuration of Debian's unbound to pq5's service, and says what it changed."""

import argparse
import os
import pwd
import sys
from pathlib import Path

from pq5lab.command_line import add_version, run_program
from pq5lab.errors import LabError
from pq5lab.import_config.plan import Plan
from pq5lab.import_config.rules import Import
from pq5lab.import_config.service import Service

NAME = "pq5-import-config"
_FOLDERS = {
    "--from": ("/etc/unbound", "unbound's configuration"),
    "--from-state": ("/var/lib/unbound", "where unbound writes"),
    "--to": ("/etc/pq5", "pq5's configuration"),
    "--to-state": ("/var/lib/pq5", "where pq5 writes"),
    "--to-logs": ("/var/log/pq5", "pq5's logs"),
    "--to-run": ("/run/pq5", "the folder of pq5's control socket"),
}


def _absolute(text: str) -> Path:
    return Path(os.path.abspath(text))


def _user(name: str) -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        raise argparse.ArgumentTypeError(f"there is no user {name}") from None


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=NAME, description=__doc__, allow_abbrev=False)
    parser.add_argument("-n", "--dry-run", action="store_true", help="write nothing")
    parser.add_argument("--force", action="store_true", help="overwrite files that differ")
    for option, (default, text) in _FOLDERS.items():
        parser.add_argument(
            option, type=_absolute, default=default, metavar="DIR", help=f"{text}; {default}"
        )
    parser.add_argument("--user", type=_user, default="pq5", help="the service's user; pq5")
    add_version(parser)
    return parser.parse_args()


def _report(plan: Plan, verb: str) -> None:
    for line in dict.fromkeys(plan.changes):
        print(line)
    for target, copy in sorted(plan.copies.items()):
        private = "" if copy.mode & 0o004 else ", for root and the service to read"
        print(f"{verb} {copy.source} to {target}{private}")
    for task in dict.fromkeys(plan.tasks):
        print(f"to do: {task}")


def main() -> int:
    given = _arguments()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    source = getattr(given, "from")
    service = Service(given.user, given.to, given.to_state, given.to_logs, given.to_run)
    if os.geteuid() not in (0, service.user.pw_uid):
        raise LabError("run this as root")
    if not (service.config / "unbound.conf").is_file():
        raise LabError(f"{service.config} lacks the unbound.conf of the pq5 package")
    if service.config.resolve().is_relative_to(source.resolve()):
        raise LabError(f"{service.config} must lie outside {source}")

    plan = Import(source, given.from_state, service).run()
    conflicts = [] if given.force else plan.conflicts()
    if given.dry_run or conflicts:
        _report(plan, "would copy")
    if conflicts:
        names = "".join(f"\n  {path}" for path in conflicts)
        raise LabError(f"nothing was written, as these files differ; --force overwrites:{names}")
    if given.dry_run:
        return 0
    plan.write()
    _report(plan, "copied")
    check = service.check()
    print(check.stdout, end="")
    if check.returncode:
        print(f"{NAME}: the files are copied, but pq5 cannot start with them", file=sys.stderr)
    return 1 if check.returncode else 0


if __name__ == "__main__":
    run_program(NAME, main)

"""pq5-check's command line."""

import argparse
import os
import shlex
from pathlib import Path

from pq5lab.check.cases.methods import BASE_SCHEME
from pq5lab.check.cases.signatures import UNASSIGNED
from pq5lab.check.targets import PRODUCTS
from pq5lab.command_line import add_version, output_file
from pq5lab.endpoint import Endpoint
from pq5lab.errors import LabError
from pq5lab.signer.schemes import NSEC5_ALIASES, find_scheme

FORMATS = {"junit": "JUnit XML", "tap": "TAP", "json": "JSON"}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="pq5-check",
        description="Test a resolver's DNSSEC validation, post-quantum schemes and NSEC5 included, "
        "against a signed hierarchy on loopback.",
        epilog="Exit status: 0 if nothing failed, 1 if a case failed, 2 if the run was impossible.",
        allow_abbrev=False,
    )
    add_version(parser)

    group = parser.add_argument_group("the resolver")
    add = group.add_mutually_exclusive_group(required=True).add_argument
    for name, product in PRODUCTS.items():
        text = f"configure and start {product.title} ({product.program}, or a path)"
        add(f"--{name}", metavar="BINARY", help=text)
    add("--address", metavar="ADDR[@PORT]", type=_endpoint, help="test any resolver there")
    add("--list", action="store_true", help="list the cases with their rules, and run nothing")
    add = group.add_argument
    add("--option", metavar="LINE", action="append", default=[], help="add to its configuration")
    add("--start", metavar="COMMAND", type=_command, help="with --address: run this to start it")
    add("--export", metavar="DIR", type=Path, help="with --address: put root.hints, root.ds here")
    add("--wait", metavar="SECONDS", type=_seconds, default=300, help="for it to be set up (300)")
    add("--port", type=_port, help="serve the hierarchy on this port, outside any namespace")
    add("--timeout", metavar="SECONDS", type=_seconds, default=20, help="for each reply (20)")

    add = parser.add_argument_group("the cases").add_argument
    add("patterns", metavar="PATTERN", nargs="*", help="run the cases whose names contain this")
    add("--exclude", metavar="PATTERN", action="append", default=[], help="leave these out")
    add("--require", metavar="SCHEME", action="append", default=[],
        help="fail unless it validates this row of the matrix, nsec5, or all")  # fmt: skip
    add("--algorithm", metavar="NUMBER=SCHEME", type=_row, action="append", default=[],
        help="test a scheme on this number, as in 249=oqs:MAYO-2")  # fmt: skip
    add("--extra", action="store_true", help="add the cases that unmodified Unbound fails")
    add("--strict-policy", action="store_true", help="count accepted downgrades as failures")

    add = parser.add_argument_group("failures").add_argument
    add("--known-failures", metavar="FILE", type=Path, help="fail only on cases not listed here")
    add("--write-known-failures", metavar="FILE", type=output_file,
        help="list this run's failures, and those of --known-failures")  # fmt: skip
    add("--save", metavar="DIR", type=_folder, help="write each as zone files and a scenario")
    add("--keep", action="store_true", help="print a dig line for each, and serve until Ctrl-C")

    add = parser.add_argument_group("output").add_argument
    for name, title in FORMATS.items():
        add(
            f"--{name}",
            metavar="FILE",
            type=_report_file,
            help=f"write {title}; - is standard output",
        )
    add("-v", "--verbose", action="store_true", help="list every case, and show whole responses")

    options = parser.parse_intermixed_args()
    _check(parser, options)
    return options


def _check(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if not options.address and (options.start or options.export):
        parser.error("--start and --export go with --address")
    if options.start and options.export:
        parser.error("--start does not go with --export")
    if options.address and options.option:
        parser.error("--option needs a resolver that pq5-check configures")
    files = [file for name in FORMATS if (file := getattr(options, name))]
    lists = {options.known_failures, options.write_known_failures} - {None}
    files += {str(file.absolute()) for file in lists}
    if len(set(files)) < len(files):
        parser.error("two reports cannot go to one place")


def _report_file(text: str) -> str:
    return text if text == "-" else str(output_file(text).absolute())


def _folder(text: str) -> Path:
    path = Path(text).absolute()
    existing = next(folder for folder in (path, *path.parents) if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise argparse.ArgumentTypeError(f"cannot write in {existing}")
    return path


def _command(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"cannot split '{text}' into words: {error}") from None
    if not words:
        raise argparse.ArgumentTypeError("the command is empty")
    return words


def _endpoint(text: str) -> Endpoint:
    try:
        return Endpoint.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not ADDR or ADDR@PORT: {error}") from None


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise argparse.ArgumentTypeError(f"'{text}' is not a port")
    return int(text)


def _seconds(text: str) -> float:
    if not (text.replace(".", "", 1).isdecimal() and 0 < float(text) <= 86400):
        raise argparse.ArgumentTypeError(f"'{text}' is not above 0 and at most 86400")
    return float(text)


def _row(text: str) -> tuple[int, str]:
    digits, _, scheme = text.lower().partition("=")
    if not (digits.isdecimal() and 0 < int(digits) < 256):
        raise argparse.ArgumentTypeError(
            f"'{text}' is not a number from 1 to 255, '=' and a scheme"
        )
    try:
        find_scheme(scheme)
    except LabError as error:
        raise argparse.ArgumentTypeError(f"'{text}': {error}") from None
    taken = (find_scheme(BASE_SCHEME).number, UNASSIGNED, *NSEC5_ALIASES.values())
    if scheme == BASE_SCHEME or int(digits) in taken:
        raise argparse.ArgumentTypeError(f"'{text}' moves a row that the hierarchy relies on")
    return int(digits), scheme

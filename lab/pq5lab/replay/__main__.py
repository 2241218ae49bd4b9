"""The command line of pq5-replay."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from pq5lab.command_line import add_version, output_file, run_program
from pq5lab.errors import LabError
from pq5lab.programs import namespace

# Loading NumPy starts threads, and a process with threads cannot enter a user namespace.
namespace.enter()

from pq5lab.replay import names, output, questions, run, zones  # noqa: E402
from pq5lab.replay.schemes import DENIALS, Scheme  # noqa: E402

MAX_CONCURRENCY, MAX_RTT_MS = 500, 2000


def _scheme(text: str) -> Scheme:
    """pq5-keygen is the judge, before any run has taken its time."""
    try:
        scheme = Scheme.parse(text)
        with tempfile.TemporaryDirectory(prefix="pq5-") as folder:
            scheme.key(Path(folder), ".", 200)
    except LabError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return scheme


def _scheme_or_same(text: str) -> Scheme | None:
    return None if text.lower() == "same" else _scheme(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pq5-replay",
        description="Sign zones under each scheme, serve them on loopback, replay questions through"
        " a fresh resolver, and compare the costs.",
    )
    add_version(parser)
    add = parser.add_argument_group("data").add_argument
    add("--zone", type=Path, action="append", default=[], metavar="FILE", help="repeatable")
    add("--origin", metavar="NAME", help="the zone's name, if its file does not say")
    add("--queries", metavar="FILE", help="a name and a type on each line, as for dnsperf")
    add("--capture", type=Path, metavar="FILE", help="pcap or pcapng, for zones and questions")

    add = parser.add_argument_group("runs").add_argument
    form = f"such as mldsa44 or falcon512/nsec3; the denials are {', '.join(DENIALS)}; repeatable"
    add("--scheme", type=_scheme, action="append", required=True, help=form)
    for role, usual in (("parent", "ecdsap256sha256"), ("root", "rsasha256")):
        text = f"default: {usual}; 'same' is each run's"
        add(
            f"--{role}-scheme",
            type=_scheme_or_same,
            default=Scheme.parse(usual),
            metavar="SCHEME",
            help=text,
        )
    add("--rtt", type=float, default=0.0, metavar="MS", help="to every server; default: 0")
    add("--transport", type=str.lower, choices=run.TRANSPORTS, default="auto", help="default: auto")
    add("--concurrency", type=int, default=10, metavar="N", help="questions in flight; default: 10")
    add("--option", action="append", default=[], metavar="LINE", help="for the resolver's server:")

    add = parser.add_argument_group("output").add_argument
    add("--json", type=output_file, metavar="FILE", help="also write the figures")
    add("--html", type=output_file, metavar="FILE", help="also write a page with plots")
    add("--logs", type=Path, metavar="FOLDER", help="keep timing logs; for out.json: out-logs")
    return parser


def _parse() -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args()
    if bool(options.zone) == bool(options.capture) or (options.zone and not options.queries):
        parser.error("give either --zone and --queries, or --capture")
    if options.origin and len(options.zone) != 1:
        parser.error("--origin goes with one --zone")
    if not 0 <= options.rtt <= MAX_RTT_MS:
        parser.error(f"--rtt must be from 0 to {MAX_RTT_MS}")
    if not 0 < options.concurrency <= MAX_CONCURRENCY:
        parser.error(f"--concurrency must be from 1 to {MAX_CONCURRENCY}")
    inputs = filter(None, [*options.zone, options.queries, options.capture])
    taken = {Path(path).resolve() for path in inputs}
    for path in filter(None, (options.json, options.html)):
        if path.resolve() in taken:
            parser.error(f"{path} is named twice, and would be overwritten")
        taken.add(path.resolve())
    if options.json and not options.logs:
        options.logs = options.json.with_name(f"{options.json.stem}-logs")
    return options


def _load(options: argparse.Namespace, note: zones.Note) -> tuple[zones.Zones, list[bytes]]:
    asked = questions.read(options.queries) if options.queries else []
    found: zones.Zones = {}
    if options.capture:
        from pq5lab.replay import capture, rebuild  # only these need dpkt

        seen = capture.read(options.capture)
        asked = seen.questions = asked or seen.questions
        found = rebuild.rebuild(seen, note)
    else:
        for path in options.zone:
            zone = zones.read(path, options.origin)
            if found.setdefault(zone.origin, zone) is not zone:
                raise LabError(f"{path}: the zone {names.text(zone.origin)} was given before")
        zones.add_children(found, asked, note)
    zones.add_ancestors(found)
    return found, asked


def _log_path(folder: Path | None, number: int, scheme: Scheme) -> Path | None:
    name = re.sub(r"[^\w+-]", "-", scheme.given)
    return folder.absolute() / f"{number}-{name}.jsonl" if folder else None


def _say(text: str) -> None:
    print(f"pq5-replay: {text}", file=sys.stderr)


def main() -> int:
    options = _parse()
    notes: list[str] = []
    found, asked = _load(options, notes.append)
    for note in notes:
        _say(note)
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
    settings = run.Settings(
        options.parent_scheme,
        options.root_scheme,
        options.rtt,
        options.transport,
        options.concurrency,
        options.option,
    )
    runs: list[run.Run] = []
    for number, scheme in enumerate(options.scheme, 1):
        _say(f"{number} of {len(options.scheme)}: {len(asked):,} questions under {scheme.given}")
        runs.append(
            run.replay(scheme, found, asked, settings, _log_path(options.logs, number, scheme))
        )
        for reason, count in runs[-1].failures.items():
            _say(f"{count:,} lookup(s) {reason}")
        if options.json:  # an interrupted replay keeps the runs that it finished
            options.json.write_text(output.as_json(runs, output.describe(settings), notes))
    print(output.as_table(runs), flush=True)
    if options.html:
        options.html.write_text(
            output.as_page(runs, output.describe(settings), notes), encoding="utf-8"
        )
    return 0


if __name__ == "__main__":
    run_program("pq5-replay", main, error_status=1)

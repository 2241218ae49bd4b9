"""A scheme as the user names it, and the keys and options that it takes."""

from dataclasses import dataclass
from pathlib import Path

from pq5lab.errors import LabError
from pq5lab.programs import locations, process
from pq5lab.signer.vrf import VRFS

DENIALS = ("nsec", "nsec3", *(f"nsec5-{name}" for name in VRFS))


def run_tool(program: str, *arguments: str | Path) -> str:
    """Its output. Its own words are the error."""
    done = process.run([locations.staged(program), *arguments], check=False)
    if done.returncode:
        lines = [line.removeprefix(f"{program}: ") for line in done.stderr.splitlines()]
        errors = [line.replace("error: ", "", 1) for line in lines if "error: " in line]
        raise LabError("\n".join(errors or lines))
    return done.stdout


def keygen(folder: Path, origin: str, *options: str) -> Path:
    base = run_tool("pq5-keygen", "-d", folder, *options, "--", origin).strip()
    return folder / Path(base).name


@dataclass(frozen=True)
class Scheme:
    given: str
    name: str
    denial: str

    @classmethod
    def parse(cls, text: str) -> "Scheme":
        name, slash, denial = text.strip().partition("/")
        if slash and denial.lower() not in DENIALS:
            raise LabError(f"{text}: the denial is not one of {', '.join(DENIALS)}")
        return cls(text, name, denial.lower() or "nsec")

    @property
    def needs_number(self) -> bool:
        return ":" in self.name

    def key(self, folder: Path, origin: str, number: int, *options: str) -> Path:
        """`number` is for a scheme that has none of its own."""
        numbering = ["--number", str(number)] if self.needs_number else []
        return keygen(folder, origin, "-a", self.name, *numbering, *options)

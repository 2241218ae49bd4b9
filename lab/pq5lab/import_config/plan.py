"""What an import will write and say. Nothing is written until all of it is known."""

import os
import stat
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from pq5lab.errors import LabError
from pq5lab.import_config.service import Service


@dataclass
class Copy:
    source: Path
    data: bytes
    mode: int


@dataclass
class Plan:
    service: Service
    copies: dict[Path, Copy] = field(default_factory=dict)
    folders: set[Path] = field(default_factory=set)
    changes: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)  # left to the operator

    def copy(self, source: Path, target: Path, data: bytes | None = None) -> None:
        """The service's group may read the copy, and others only if they could read the source."""
        if source.is_symlink() and source.lstat().st_uid not in (0, os.geteuid()):
            raise LabError(f"{source} is another user's link; replace it with the file")
        if target in self.copies and self.copies[target].source != source:
            raise LabError(f"both {source} and {self.copies[target].source} would be {target}")
        public = source.stat().st_mode & stat.S_IROTH and all(
            folder.stat().st_mode & stat.S_IXOTH for folder in source.resolve().parents
        )
        data = source.read_bytes() if data is None else data
        self.copies[target] = Copy(source, data, 0o644 if public else 0o640)
        self.folders.add(target.parent)

    def conflicts(self) -> list[Path]:
        return [
            target
            for target, copy in sorted(self.copies.items())
            if os.path.lexists(target)
            and not (target.is_file() and target.read_bytes() == copy.data)
        ]

    def write(self) -> None:
        for folder in sorted(self.folders):
            self._make_folder(folder)
        drafts: dict[Path, str] = {}
        try:
            for target, copy in self.copies.items():
                descriptor, drafts[target] = tempfile.mkstemp(prefix=".import-", dir=target.parent)
                with open(descriptor, "wb") as file:
                    file.write(copy.data)
                    os.fchown(descriptor, self._owner(target), self.service.user.pw_gid)
                    os.fchmod(descriptor, copy.mode)
            for target, draft in drafts.items():
                os.replace(draft, target)
        finally:
            for draft in drafts.values():
                Path(draft).unlink(missing_ok=True)

    def _make_folder(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent)
            folder.mkdir()
            os.chown(folder, self._owner(folder), self.service.user.pw_gid, follow_symlinks=False)
            folder.chmod(0o750)

    def _owner(self, path: Path) -> int:
        is_config = path.is_relative_to(self.service.config)
        return os.geteuid() if is_config else self.service.user.pw_uid

"""The service that a configuration is imported for."""

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pq5lab.programs import locations


@dataclass
class Service:
    user: pwd.struct_passwd
    config: Path  # root's; the service only reads here
    state: Path
    logs: Path
    run: Path

    def may(self, test: str, path: Path) -> bool:
        """`test` is an operator of test(1), such as -r."""
        return self._run("test", test, path).returncode == 0

    def check(self) -> subprocess.CompletedProcess[str]:
        return self._run(locations.staged("unbound-checkconf"), self.config / "unbound.conf")

    def _run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        user = self.user
        groups = os.getgrouplist(user.pw_name, user.pw_gid)
        return subprocess.run(
            command,
            user=user.pw_uid,
            group=user.pw_gid,
            extra_groups=groups if os.geteuid() != user.pw_uid else None,
            cwd=self.config,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )

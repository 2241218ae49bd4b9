"""What must change in a configuration of Debian's unbound for pq5's service to run it."""

import os
from pathlib import Path

from pq5lab.import_config import anchors
from pq5lab.import_config.plan import Plan
from pq5lab.import_config.service import Service
from pq5lab.import_config.syntax import Configuration, Statement

_DROPPED = {
    "username": "the service starts as its own user",
    "chroot": "systemd confines the service",
    "pidfile": "systemd tracks the service",
    "directory": "relative paths start in the configuration's folder",
}
_ANCHORS = ("trust-anchor", "trust-anchor-file", "auto-trust-anchor-file")
_READ = {
    *("root-hints", "trust-anchor-file", "trusted-keys-file", "zonefile", "python-script"),
    *(f"{tls}-{name}" for tls in ("tls", "ssl") for name in ("service-key", "service-pem")),
    *("tls-cert-bundle", "ssl-cert-bundle", "tls-session-ticket-keys"),
    *(f"{side}-{name}-file" for side in ("server", "control") for name in ("key", "cert")),
    *("dnstap-tls-cert-bundle", "dnstap-tls-client-key-file", "dnstap-tls-client-cert-file"),
}
_WRITTEN = {"auto-trust-anchor-file", "cookie-secret-file"}
_PRIMARIES = ("primary", "master", "url")
_SUBNET = ("send-client-subnet", "client-subnet-zone", "client-subnet-always-forward")
_SOCKETS = ("dnstap-socket-path", "redis-server-path", "redis-replica-server-path")
_OTHERS = (
    *("control-enable", "control-interface", "logfile", "module-config"),
    *("dnstap-enable", "dnstap-ip", "ip-transparent"),
)
_OPTIONS = {*_DROPPED, *_ANCHORS, *_READ, *_WRITTEN, *_PRIMARIES, *_SUBNET, *_SOCKETS, *_OTHERS}

_HIDDEN_BY_SYSTEMD = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")
_ALLOWED_BY_APPARMOR = ("/etc/ssl", "/etc/letsencrypt", "/usr/share/dns")
_SOCKETS_ALLOWED_BY_APPARMOR = ("/run/dnstap.sock", "/run/redis/*.sock")
_APPARMOR = "/etc/apparmor.d/local/pq5"


def _is_under(path: Path, folders: tuple[str, ...]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


class Import:
    def __init__(self, source: Path, source_state: Path, service: Service) -> None:
        self.source, self.source_state, self.service = source, source_state, service
        self.config = Configuration(source / "unbound.conf", _OPTIONS)
        self.plan = Plan(service, folders={service.state, service.logs, service.run})

        # pq5's unbound.conf includes the drop-ins. Where the source's says more than that, it
        # becomes one, and its own drop-ins move aside so that they are read once and in order.
        self.main_is_needed = self.config.files[self.config.main].words() != [
            "include-toplevel:",
            f"{source}/unbound.conf.d/*.conf",
        ]
        drop_ins = "imported.conf.d" if self.main_is_needed else "unbound.conf.d"
        self._places = {
            self.config.main: service.config / "unbound.conf.d/imported.conf",
            source / "unbound.conf.d": service.config / drop_ins,
            source: service.config,
            source_state: service.state,
            Path("/"): service.config / "imported",
        }

    def run(self) -> Plan:
        for statement in self.config.all(*_DROPPED):
            self._drop(statement, _DROPPED[statement.option])
        self._root_anchor()
        self._remote_control()
        self._client_subnet()
        self._sockets()
        if self.config.last("ip-transparent") == "yes":
            self.plan.tasks.append(
                "ip-transparent: use ip-freebind instead, or give pq5.service CAP_NET_RAW."
            )
        for statement in self.config.statements:
            if statement.value and not statement.is_dropped:
                self._path(statement)
        self._copy_folder()
        return self.plan

    def _say(self, statement: Statement, change: str) -> None:
        self.plan.changes.append(f"{statement.place}: {change}")

    def _drop(self, statement: Statement, reason: str) -> None:
        statement.comment_out()
        self._say(statement, f"dropped {statement}: {reason}")

    def _add(self, statement: Statement, line: str, reason: str) -> None:
        statement.replace(f"{statement}\n    {line}")
        self._say(statement, f"added {line}: {reason}")

    def _point(self, statement: Statement, target: Path, absolute: bool = False) -> None:
        if absolute or self.service.config / statement.value != target:
            statement.replace(f'{statement.option}: "{target}"')
            self._say(statement, f"changed {statement} to {target}")

    def _find(self, statement: Statement) -> Path:
        path = self.config.path(statement.value)
        in_chroot = Path(self.config.last("chroot") or "/") / path.relative_to("/")
        return in_chroot if in_chroot.exists() and not path.exists() else path

    def _place(self, path: Path) -> Path:
        old = next(old for old in self._places if path.is_relative_to(old))
        return self._places[old] / path.relative_to(old)

    def _root_anchor(self) -> None:
        ours, texts = self.service.state / "root.key", {}
        for statement in self.config.all(*_ANCHORS):
            path, text = self._find(statement), statement.value
            if statement.option != "trust-anchor":
                text = os.fsdecode(path.read_bytes()) if path.is_file() else ""
            if anchors.root_key_tags(text) or (not text and path.name == "root.key"):
                self._drop(statement, f"the root's anchor is {ours}")
                texts[text] = statement.file.path
        tags = anchors.root_key_tags("\n".join(texts))
        if not texts:
            self.plan.tasks.append(
                "The source has no anchor for the root, and pq5 has. Expect validation, or set "
                'module-config: "iterator".'
            )
        elif tags and not (ours.exists() and tags & anchors.root_key_tags(ours.read_text())):
            data = os.fsencode("\n".join([*anchors.records("\n".join(texts)), ""]))
            self.plan.copy(next(iter(texts.values())), ours, data)
            self.plan.tasks.append(
                f"The source trusts other root keys than {ours}, and they replace it. If the root "
                "is your own, set ROOT_TRUST_ANCHOR_UPDATE=false in /etc/default/pq5."
            )

    def _remote_control(self) -> None:
        ours = f"the service has the socket {self.service.run}/control"
        enabled = self.config.last("control-enable") == "yes"
        interfaces = self.config.all("control-interface")
        for statement in self.config.all("control-enable", "control-interface"):
            if not enabled or statement.value.startswith("/"):
                self._drop(statement, ours)
        if enabled and not interfaces:
            last = self.config.all("control-enable")[-1]
            self._add(last, "control-interface: 127.0.0.1", f"it was the default, but {ours}")

    def _client_subnet(self) -> None:
        wanted = [statement for statement in self.config.all(*_SUBNET) if statement.value != "no"]
        if wanted and not self.config.all("module-config"):
            line = 'module-config: "subnetcache validator iterator"'
            self._add(wanted[0], line, "the subnet module is no longer loaded by default")

    def _sockets(self) -> None:
        """Other programs own these, so the operator has to open them to the new user."""
        paths = {
            statement.option: self._find(statement) for statement in self.config.all(*_SOCKETS)
        }
        if self.config.last("dnstap-enable") == "yes" and not self.config.last("dnstap-ip"):
            paths.setdefault("dnstap-socket-path", Path("/run/dnstap.sock"))
        else:
            paths.pop("dnstap-socket-path", None)
        for option, path in paths.items():
            if _is_under(path, _HIDDEN_BY_SYSTEMD):
                self.plan.tasks.append(f"{option}: the service cannot see {path}. Move it to /run.")
            elif not self.service.may("-w", path):
                self.plan.tasks.append(
                    f"{option}: let the user {self.service.user.pw_name} write to {path}, as by "
                    "adding it to the socket's group."
                )
            if not any(map(path.resolve().match, _SOCKETS_ALLOWED_BY_APPARMOR)):
                self.plan.tasks.append(f'{option}: add "{path} rw," to {_APPARMOR}.')

    def _path(self, statement: Statement) -> None:
        option = statement.option
        is_transferred = option == "zonefile" and any(
            other.clause == statement.clause for other in self.config.all(*_PRIMARIES)
        )
        if statement.pattern:
            if self.main_is_needed or statement.file.path != self.config.main:
                self._point(statement, self._place(statement.pattern), absolute=True)
        elif option in _WRITTEN or is_transferred:
            self._written_file(statement)
        elif option in _READ:
            self._read_file(statement)
        elif option == "logfile" and not statement.value.startswith("/dev/"):
            self._point(statement, self.service.logs / Path(statement.value).name)

    def _written_file(self, statement: Statement) -> None:
        path = self._find(statement)
        target = self._place(path)
        if target.is_relative_to(self.service.config):
            target = self.service.state / target.relative_to(self.service.config)
        self.plan.folders.add(target.parent)
        if path.is_file():
            self.plan.copy(path, target)
        self._point(statement, target)

    def _read_file(self, statement: Statement) -> None:
        path = self._find(statement)
        is_unbounds = path.is_relative_to(self.source) or path.is_relative_to(self.source_state)
        is_usable = not _is_under(path, _HIDDEN_BY_SYSTEMD) and self.service.may("-r", path)
        if not is_unbounds and (is_usable or not path.is_file()):
            self._point(statement, path)
            if not _is_under(path, _ALLOWED_BY_APPARMOR):
                self.plan.tasks.append(f'{statement.option}: add "{path} r," to {_APPARMOR}.')
            return
        if path.is_file():
            self._copy(path)
        self._point(statement, self._place(path))

    def _copy(self, path: Path, data: bytes | None = None) -> None:
        self.plan.copy(path, self._place(path), data)
        if not path.resolve().is_relative_to(self.source.resolve()):
            self.plan.tasks.append(
                f"Whatever renews {path.resolve()} must now renew its copy {self._place(path)}, "
                f"readable by the group {self.service.user.pw_name}."
            )

    def _copy_folder(self) -> None:
        """All of it: control keys have default names, and zones and scripts name further files."""
        for path, file in self.config.files.items():
            if self.main_is_needed or path != self.config.main:
                self._copy(path, file.edited())
        done = {copy.source for copy in self.plan.copies.values()} | {self.config.main}
        for path in sorted(self.source.rglob("*")):
            if path.is_file() and path not in done:
                self._copy(path)

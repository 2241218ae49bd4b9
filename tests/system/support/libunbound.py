"""Runs libunbound contexts in a child process, where a sanitizer's runtime can be loaded first."""

import ctypes
import json
import os
import re
import sys

from pq5lab.programs import locations, process
from pq5lab.programs.resolvers.unbound import SLOW_SERVERS

_OPTIONS = f"{SLOW_SERVERS}do-not-query-localhost: no\nval-max-restart: 0"


class _Result(ctypes.Structure):
    _fields_ = (
        *[("qname", ctypes.c_char_p), ("qtype", ctypes.c_int), ("qclass", ctypes.c_int)],
        *[("data", ctypes.c_void_p), ("len", ctypes.c_void_p), ("canonname", ctypes.c_char_p)],
        *[("rcode", ctypes.c_int), ("packet", ctypes.c_void_p), ("packet_len", ctypes.c_int)],
        *[(name, ctypes.c_int) for name in ("havedata", "nxdomain", "secure", "bogus")],
        ("why_bogus", ctypes.c_char_p),
    )


def exports(prefix):
    """The name, with its version if any, and the kind of each symbol."""
    command = ["nm", "--dynamic", "--defined-only", "--portability", prefix / "lib/libunbound.so"]
    return sorted(tuple(line.split()[:2]) for line in process.run(command).stdout.splitlines())


def run(world, *calls):
    """Each call is (context, NAME, argument...), for ub_ctx_NAME or, with "resolve", ub_resolve.

    "resolve_together" looks up many names at once.
    A context is made when first named. Gives the result of each call, and the library's log.
    """
    library = locations.stage() / "lib/libunbound.so"
    runtime = re.findall(r"/\S+/libasan\.so\S*", process.run(["ldd", library]).stdout)
    options = f"{os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"
    command = ["env", f"LD_PRELOAD={''.join(runtime)}", f"ASAN_OPTIONS={options}"]
    stubs = {zone: str(at) for zone, at in {".": world.root, **world.stubs}.items()}
    request = json.dumps([str(library), stubs, calls], default=str)
    done = process.run([*command, sys.executable, "-P", __file__], stdin=request)
    return json.loads(done.stdout), done.stderr


def _create(library, stubs):
    context = ctypes.c_void_p(library.ub_ctx_create())
    for line in _OPTIONS.encode().splitlines():
        assert library.ub_ctx_set_option(context, *line.split()) == 0, line
    for zone, address in stubs.items():
        library.ub_ctx_set_stub(context, zone.encode(), address.encode(), 0)
    return context


def _verdict(result):
    if result.bogus:
        return f"bogus: {result.why_bogus.decode()}"
    if not result.havedata:
        return "no data"
    return "secure" if result.secure else "insecure"


def _resolve_together(library, context, names):
    verdicts = []

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(_Result))
    def note(_, error, result):
        verdicts.append("error" if error else _verdict(result.contents))

    library.ub_ctx_async(context, 1)
    for name in names:
        assert library.ub_resolve_async(context, name, 1, 1, None, note, None) == 0
    library.ub_wait(context)
    return verdicts


def _call(library, context, function, arguments):
    if function == "resolve":
        result = ctypes.POINTER(_Result)()
        if library.ub_resolve(context, *arguments, 1, 1, ctypes.byref(result)):
            return "error"
        return _verdict(result.contents)
    if function == "resolve_together":
        return _resolve_together(library, context, arguments)
    if function == "get_option":
        value = ctypes.c_char_p()
        library.ub_ctx_get_option(context, *arguments, ctypes.byref(value))
        return value.value.decode()
    failed = getattr(library, f"ub_ctx_{function}")(context, *arguments)
    return "error" if failed and function != "delete" else "ok"


def _main():
    path, stubs, calls = json.load(sys.stdin)
    library = ctypes.CDLL(path)
    library.ub_ctx_create.restype = ctypes.c_void_p
    contexts, results = {}, []
    for name, function, *arguments in calls:
        if name not in contexts:
            contexts[name] = _create(library, stubs)
        results.append(_call(library, contexts[name], function, [a.encode() for a in arguments]))
    print(json.dumps(results))


if __name__ == "__main__":
    _main()

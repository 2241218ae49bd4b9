"""The OpenSSL that the staged resolver uses."""

import re
from pathlib import Path

from pq5lab.programs import locations, process


def linked_openssl():
    """The command that comes with the resolver's libcrypto, and that library's version."""
    unbound = locations.staged("unbound")
    library = re.search(r"/\S+/libcrypto\.so\S*", process.run(["ldd", unbound]).stdout)[0]
    beside = Path(library).parents[1] / "bin/openssl"
    version = re.search(r"OpenSSL (\d+)\.(\d+)", process.run([unbound, "-V"]).stdout)
    return beside if beside.exists() else "openssl", (int(version[1]), int(version[2]))

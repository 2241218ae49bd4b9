"""Resolvers in which a C file of this folder stands in for functions of their libraries."""

import functools
import os
import tempfile
from pathlib import Path

from pq5lab.programs import process
from pq5lab.programs.resolvers.unbound import Unbound

_folder = tempfile.TemporaryDirectory(prefix="pq5-preload-")


@functools.cache
def _library(source):
    path = Path(_folder.name, source).with_suffix(".so")
    process.run(["cc", "-shared", "-fPIC", "-o", path, Path(__file__).with_name(source)])
    return path


def preloading(source):
    """The environment variables that it takes."""
    return {
        "LD_PRELOAD": str(_library(source)),
        "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
    }


class PreloadedUnbound(Unbound):
    def __init__(self, environment, *arguments):
        self._environment = environment
        super().__init__(*arguments)

    def start(self):
        self.process = self.lab.spawn(self.command, self.directory, self._environment)
        self.process.wait_until(self._is_ready)

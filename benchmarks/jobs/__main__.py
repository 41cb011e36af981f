"""Time every command and its Python call: small, large, and ten times large.

python -m benchmarks.jobs [NAME...] [--sizes small large tenfold]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from benchmarks.harness import ROOT
from benchmarks.jobs import all_jobs

SIZES = ("small", "large", "tenfold")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:6.2f} s, {self.cpu_seconds:6.2f} CPU s, {self.megabytes:5,.0f} MB"


def usage_of(line, inputs):
    """Run a shell line in a copy of the inputs, since a job may change them."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(inputs, folder, dirs_exist_ok=True)
        start = time.perf_counter()
        process = subprocess.Popen(
            f"exec {line}",
            shell=True,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])},
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def _python_line(function, arguments=""):
    module, name = function.__module__, function.__name__
    program = f"from pathlib import Path; from {module} import {name}; {name}({arguments})"
    return f"{sys.executable} -c '{program}'"


def time_job(job, sizes):
    counts = dict(zip(SIZES, (job.small, job.large, 10 * job.large), strict=True))
    doors = {
        "command": f"{sys.executable} -m veracity {job.command}",
        "Python": _python_line(job.call),
    }
    for size in sizes:
        with tempfile.TemporaryDirectory() as inputs:
            # In a child: a process's peak memory starts from its parent's.
            prepare = _python_line(job.prepare, f'Path("{inputs}"), {counts[size]}')
            subprocess.run(prepare, shell=True, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
            # The first run may compile.
            repeats = 2 if size == "small" else 1
            for door, line in doors.items():
                best = min(usage_of(line, inputs) for _ in range(repeats))
                work = f"{counts[size]:,} {job.unit}"
                print(f"{job.name:22} {work:>22}  {door:8}{best}", flush=True)


if __name__ == "__main__":
    jobs = all_jobs()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(jobs))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    asked = parser.parse_args()
    for name in asked.names or jobs:
        time_job(jobs[name], asked.sizes)

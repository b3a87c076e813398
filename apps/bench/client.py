"""Times the Python package. Prints one JSON object.

usage: client.py JOB FILE.npz THREADS, where the file holds `a` and `u`, each (queries, *grid), and JOB is one of:
  first      the import and the first call
  warm       the best of repeated calls: of check, of a prepared problem's check, and of check with its card
  memory     the resident bytes of Python and of the engine after 1,000, 5,000 and 10,000 calls
or:    client.py problem FILE.json THREADS, for the best of repeated checks of that problem, with its .npy files in memory
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import least_time

sys.path.insert(0, str(Path(__file__).parents[2] / "packages/python/src"))
job, path, threads = sys.argv[1:]
if job != "problem":
    k, u = (np.load(path)[name] for name in ("a", "u"))

started = time.perf_counter()
import rb_validate as rb


def check() -> rb.Result:
    return rb.check(k=k, prediction=u, threads=int(threads), progress=False)


def best(call: Callable[[], object]) -> float:
    return least_time(call, lambda runs, spent: spent < 2 or runs < 3)[0]


def first() -> dict:
    check()
    return {"seconds": time.perf_counter() - started}


def warm() -> dict:
    problem = rb.Problem(k=k, threads=int(threads))
    return {
        "check": best(check),
        "prepared": best(lambda: problem.check(u, progress=False)),
        "card": best(lambda: check().card),
        "upper": check().relative_l2.upper.tolist(),
    }


def problem() -> dict:
    def loaded(keys: dict) -> dict:
        return {key: np.load(value) if str(value).endswith(".npy") else value for key, value in keys.items()}

    os.chdir(Path(path).parent)
    keys = json.loads(Path(path).read_text(), object_hook=loaded)

    def call() -> rb.Result:
        return rb.check(keys, threads=int(threads), progress=False)

    return {"check": best(call), "upper": call().relative_l2.upper.tolist()}


def resident_bytes() -> dict[str, int]:
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss=,args="], text=True)
    rows = [line.split(maxsplit=3) for line in table.splitlines()]
    me = str(os.getpid())
    [python] = [rss for pid, _, rss, _ in rows if pid == me]
    [engine] = [rss for _, parent, rss, line in rows if parent == me and "start.cjs" in line]
    return {"python": 1024 * int(python), "engine": 1024 * int(engine)}


def memory() -> list[dict[str, int]]:
    marks = []
    for calls in range(1, 10_001):
        check()
        if calls in (1000, 5000, 10_000):
            marks.append({"calls": calls, **resident_bytes()})
    return marks


print(json.dumps({"first": first, "warm": warm, "memory": memory, "problem": problem}[job]()))

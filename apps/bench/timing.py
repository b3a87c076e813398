"""The timing loop of the Python peers and of the client."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def briefly(runs: int, spent: float) -> bool:
    return runs < 5 and spent < 1


def least_time(
    work: Callable[[], T], again: Callable[[int, float], bool], clock: Callable[[], float] = time.perf_counter
) -> tuple[float, T]:
    """The least time and the last result. `again` is given the runs so far, and the seconds that they took."""
    times: list[float] = []
    while again(len(times), sum(times)):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result

"""Times a peer's call from Python."""

import math
import time
import timeit
from collections.abc import Callable


def fastest(call: Callable[[], object], seconds: float = 0.5) -> float:
    """As in onnx_runner.hpp: the least nanoseconds for a call, over rounds of at least 0.2 ms."""
    timer, least, calls = timeit.Timer(call), math.inf, 1
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        taken = timer.timeit(calls)
        least = min(least, taken / calls)
        calls *= 2 if taken < 2e-4 else 1
    return least * 1e9

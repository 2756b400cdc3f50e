"""Compiles each of the library's headers alone.

Usage: headers.py COMPILER [FLAG...]

A few headers that many others include are precompiled. A header starts from one of those only if
it includes that one anyway, so it sees no declaration that it has not asked for.
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from os import sched_getaffinity
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent / "include" / "tautnn"
# The slowest to parse come first.
PRECOMPILED = [
    "fit/options.hpp",
    "engines/cuda/host_system.hpp",
    "report/samples.hpp",
    "data/dataset.hpp",
    "io/safetensors/reader.hpp",
    "engines/xtensor/registers.hpp",
    "infer/model.hpp",
    "report/spelling.hpp",
    "data/csv/numbers.hpp",
    "graph/reorder.hpp",
    "graph/layer.hpp",
    "math/lanes.hpp",
]


@cache
def included_by(header: str) -> frozenset[str]:
    """The library's headers that `header` includes before any #if, directly or not, and itself."""
    text = (ROOT / header).read_text(encoding="utf-8").split("\n#if")[0]
    direct = re.findall(r'^#include "tautnn/(.*)"', text, re.MULTILINE)
    return frozenset([header]).union(*map(included_by, direct))


def main() -> int:
    # gpu_system.hpp needs nvcc, which .ci/cuda runs.
    headers = [str(p.relative_to(ROOT)) for p in ROOT.rglob("*.hpp") if p.stem != "gpu_system"]
    with TemporaryDirectory() as work, ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:

        def compiles(header: str, *options: str | Path) -> bool:
            source = Path(work, header)
            source.parent.mkdir(parents=True, exist_ok=True)
            source.write_text(f'#include "tautnn/{header}"\n')
            return subprocess.run([*sys.argv[1:], *options, source], check=False).returncode == 0

        def check(header: str) -> bool:
            # The public headers put macros away before they include anything.
            starts = [s for s in PRECOMPILED if "/" in header and s in included_by(header)]
            start = ["-Winvalid-pch", "-include", f"{work}/{starts[0]}"] if starts else []
            return compiles(header, *start, "-fsyntax-only", "-x", "c++")

        if not all(pool.map(lambda header: compiles(header, "-x", "c++-header"), PRECOMPILED)):
            return 1
        return 0 if all(list(pool.map(check, set(headers) - set(PRECOMPILED)))) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Compiles each of the library's headers alone.

Usage: headers.py COMPILER [FLAG...]

With `-x cuda` it takes the headers that need the CUDA toolkit, and otherwise the rest.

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
    "cuda/guard.hpp",
    "engines/cuda/backend.hpp",
    "engines/cuda/system.hpp",
    "fit/options.hpp",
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
    cuda = "cuda" in sys.argv
    headers = {str(path.relative_to(ROOT)) for path in ROOT.rglob("*.hpp")}
    headers = {h for h in headers if ("engines/cuda/system.hpp" in included_by(h)) == cuda}
    precompiled = [header for header in PRECOMPILED if header in headers]
    with TemporaryDirectory() as work, ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:

        def compiles(header: str, *options: str | Path) -> bool:
            source = Path(work, header)
            source.parent.mkdir(parents=True, exist_ok=True)
            source.write_text(f'#include "tautnn/{header}"\n')
            return subprocess.run([*sys.argv[1:], *options, source], check=False).returncode == 0

        def check(header: str) -> bool:
            # The public headers put macros away before they include anything.
            starts = [s for s in precompiled if "/" in header and s in included_by(header)]
            start = ["-Winvalid-pch", "-include", f"{work}/{starts[0]}"] if starts else []
            return compiles(header, *start, "-fsyntax-only", *([] if cuda else ["-x", "c++"]))

        def precompiles(header: str) -> bool:
            if cuda:
                return compiles(header, "-S", "-Xclang", "-emit-pch", "-o", f"{work}/{header}.pch")
            return compiles(header, "-x", "c++-header")

        if not all(pool.map(precompiles, precompiled)):
            return 1
        return 0 if all(list(pool.map(check, headers - set(precompiled)))) else 1


if __name__ == "__main__":
    sys.exit(main())

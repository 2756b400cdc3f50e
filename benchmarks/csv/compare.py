"""Times read_csv beside pandas and polars on generated files, and measures their peak memory.

Each reading runs in a process of its own, on one thread, and the readers take turns.
Needs Linux, pandas and polars.
"""

import argparse
import math
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FEATURES = [f"x{i}" for i in range(10)]
PRINT_STATUS = "print(open('/proc/self/status').read())"


@dataclass(frozen=True)
class Dialect:
    name: str
    separator: str
    decimal: str
    labels: tuple[str, ...]
    digits: int = 6


DIALECTS = [
    Dialect("commas, numeric target", ",", ".", ("0", "1", "2")),
    Dialect("commas, text labels", ",", ".", ("setosa", "versicolor", "virginica")),
    Dialect("semicolons, decimal commas", ";", ",", ("0", "1", "2")),
    Dialect("commas, 17 digits", ",", ".", ("0", "1", "2"), digits=17),
]


@dataclass(frozen=True)
class Reading:
    seconds: float
    rows: int
    total: float
    mebibytes: float


def write_file(path: Path, dialect: Dialect, rows: int) -> None:
    draws = random.Random(0)
    with path.open("w") as file:
        print(*FEATURES, "y", sep=dialect.separator, file=file)
        for _ in range(rows):
            cells = (
                f"{draws.gauss(1, 2):.{dialect.digits}g}".replace(".", dialect.decimal)
                for _ in FEATURES
            )
            file.write(dialect.separator.join([*cells, draws.choice(dialect.labels)]) + "\n")


def pandas_program(path: Path, dialect: Dialect) -> str:
    """pandas is told the dialect and the types, which tautnn works out for itself."""
    types = dict.fromkeys(FEATURES, "float32")
    types["y"] = "float32" if dialect.labels[0].isdigit() else "category"
    return f"""
import time, pandas
start = time.perf_counter()
frame = pandas.read_csv({str(path)!r}, sep={dialect.separator!r}, decimal={dialect.decimal!r},
                        dtype={types!r}, engine="c", na_filter=False)
seconds = time.perf_counter() - start
print(seconds, len(frame), sum(frame[name].to_numpy().sum(dtype="f8") for name in {FEATURES!r}))
{PRINT_STATUS}
"""


def polars_program(path: Path, dialect: Dialect) -> str:
    """A first reading of a few rows keeps polars' start-up out of the time."""
    return f"""
import os, time
os.environ["POLARS_MAX_THREADS"] = "1"
import polars
options = dict(separator={dialect.separator!r}, decimal_comma={dialect.decimal == ","},
               schema_overrides=dict.fromkeys({FEATURES!r}, polars.Float32))
polars.read_csv({str(path)!r}, n_rows=10, **options)
start = time.perf_counter()
frame = polars.read_csv({str(path)!r}, **options)
seconds = time.perf_counter() - start
print(seconds, len(frame), sum(frame[name].cast(polars.Float64).sum() for name in {FEATURES!r}))
{PRINT_STATUS}
"""


def run(command: list[str]) -> Reading:
    words = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    peak = int(words[words.index("VmHWM:") + 1]) / 1024
    return Reading(float(words[0]), int(words[1]), float(words[2]), peak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of benchmark_csv")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()

    idle = run([sys.executable, "-c", f"import pandas; print(0, 0, 0); {PRINT_STATUS}"]).mebibytes
    print(
        f"Best of {arguments.repeats}. pandas' memory is less the {idle:.0f} MiB of importing it.\n"
    )
    print("| File | Rows | tautnn | polars | pandas | tautnn memory | pandas memory |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    rows = arguments.rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for dialect in DIALECTS:
            write_file(path, dialect, rows)
            commands = (
                [arguments.program, str(path)],
                [sys.executable, "-c", polars_program(path, dialect)],
                [sys.executable, "-c", pandas_program(path, dialect)],
            )
            turns = [[run(command) for command in commands] for _ in range(arguments.repeats)]
            ours, polars, pandas = (
                min(side, key=lambda r: r.seconds) for side in zip(*turns, strict=True)
            )
            for peer in (polars, pandas):
                if ours.rows != peer.rows or not math.isclose(ours.total, peer.total, rel_tol=1e-9):
                    sys.exit(f"the readers disagree: {ours} and {peer}")
            print(
                f"| {dialect.name} | {rows:,} | {ours.seconds:.3f} s | {polars.seconds:.3f} s "
                f"| {pandas.seconds:.3f} s | {ours.mebibytes:.0f} MiB "
                f"| {pandas.mebibytes - idle:.0f} MiB |"
            )


if __name__ == "__main__":
    main()

"""Times read_csv beside pandas.read_csv on generated files, and measures their peak memory.

Each reading runs in a process of its own, and the two readers take turns. Needs Linux and pandas.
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
    print("| File | Rows | tautnn | pandas | Speed-up | tautnn memory | pandas memory |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    cases = [(DIALECTS[0], arguments.rows // 10), *((d, arguments.rows) for d in DIALECTS)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for dialect, rows in cases:
            write_file(path, dialect, rows)
            commands = (
                [arguments.program, str(path)],
                [sys.executable, "-c", pandas_program(path, dialect)],
            )
            turns = [[run(command) for command in commands] for _ in range(arguments.repeats)]
            ours, theirs = (min(side, key=lambda r: r.seconds) for side in zip(*turns, strict=True))
            if ours.rows != theirs.rows or not math.isclose(ours.total, theirs.total, rel_tol=1e-9):
                sys.exit(f"the readers disagree: {ours} and {theirs}")
            print(
                f"| {dialect.name} | {rows:,} | {ours.seconds:.3f} s | {theirs.seconds:.3f} s "
                f"| {theirs.seconds / ours.seconds:.2f} | {ours.mebibytes:.0f} MiB "
                f"| {theirs.mebibytes - idle:.0f} MiB |"
            )


if __name__ == "__main__":
    main()

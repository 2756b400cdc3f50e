"""Times a network at every hidden width from 1 to 300, to show cliffs.

Arguments go to the compiler in place of -march=native. Building takes 12 minutes on two cores.
"""

import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent
FOLDER = HERE.parent / "build-benchmarks" / "sweep"
WIDEST, WIDTHS_PER_PROGRAM = 300, 10
COLUMNS = ("One sample", "One sample, `View`", "Batch of 64", "Training step")
BANDS = ((1, 3), (4, 7), (8, 15), (16, 31), (32, 63), (64, 127), (128, 191), (192, WIDEST))


def build(first: int) -> Path:
    program = FOLDER / f"from_{first}"
    widths = [f"-DSWEEP_FIRST={first}", f"-DSWEEP_LAST={first + WIDTHS_PER_PROGRAM - 1}"]
    flags = ["-std=c++20", "-O3", f"-I{HERE.parent}/include", *(sys.argv[1:] or ["-march=native"])]
    source = [str(HERE / "sweep.cpp"), "-lbenchmark", "-o", str(program)]
    subprocess.run([os.environ.get("CXX", "c++"), *flags, *widths, *source], check=True)
    return program


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = list(pool.map(build, range(1, WIDEST, WIDTHS_PER_PROGRAM)))

    # The best of several runs, because one process can be unlucky in its addresses.
    rates = {width: [0.0] * len(COLUMNS) for width in range(1, WIDEST + 1)}
    for program in programs * 3:
        for line in subprocess.check_output([program], text=True).splitlines():
            width, *measured = line.split()
            rates[int(width)] = list(map(max, rates[int(width)], map(float, measured)))
    every_width = FOLDER / "widths.tsv"
    every_width.write_text("".join("\t".join(map(str, [w, *rates[w]])) + "\n" for w in rates))

    print("| Width |", " | ".join(COLUMNS), "|\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    for first, last in BANDS:
        columns = zip(*(rates[width] for width in range(first, last + 1)), strict=True)
        cells = (f"{statistics.median(c):.0f} ({min(c):.0f} to {max(c):.0f})" for c in columns)
        print(f"| {first} to {last} |", " | ".join(cells), "|")
    print(f"\nMultiply-adds per nanosecond: median and range. Every width is in {every_width}")


if __name__ == "__main__":
    main()

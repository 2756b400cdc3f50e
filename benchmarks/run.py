"""Builds and runs the benchmarks, with each peer that is installed, and writes tables and a chart.

Run it with the Python that has PyTorch, onnx, onnxruntime and ai-edge-litert, if any does.
"""

import argparse
import math
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.sax.saxutils import escape

ROOT = Path(__file__).parents[1]
# These two would hold OpenBLAS to older instructions.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
PYTHON_PEERS = ("python_peers.py", "images.py", "training.py")
NOT_PEERS = ("FMA peak", "tautnn", "One thread", "Eight voices", "200000 rows", "Bare bytes")


def output_of(*command: object, **variables: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    arguments = [str(part) for part in command]
    return subprocess.check_output(arguments, text=True, env=environment | variables)


def build(source: Path, folder: Path, targets: list[str], *options: str) -> None:
    subprocess.run(["cmake", "-S", source, "-B", folder, "-G", "Ninja", *options], check=True)
    jobs = str(os.cpu_count())
    subprocess.run(["cmake", "--build", folder, "-j", jobs, "--target", *targets], check=True)


def whole_runs(folder: Path) -> str:
    lines = ""
    for name in "pima", "tabular binary":
        program, *task = name.split()
        for _ in range(5):
            printed = output_of(
                folder / "examples/bin" / program,
                *task,
                "--out",
                folder / "results",
                OPENBLAS_NUM_THREADS="1",
            )
            seconds = float(re.findall(r"Training took (\S+) s", printed)[0])
            lines += f"Whole runs\t{name}\ttautnn\t{seconds * 1e9}\n"
    return lines


def torch_peers(folder: Path) -> str:
    torch = find_spec("torch")
    if torch is None or torch.origin is None:
        print("PyTorch is not installed: it, LibTorch, ONNX Runtime and XNNPACK are skipped")
        return ""
    prefixes = f"-DCMAKE_PREFIX_PATH={sys.prefix};{Path(torch.origin).parent}"
    build(ROOT / "benchmarks/peers", folder / "peers", ["libtorch_peer"], prefixes)
    libtorch = output_of(folder / "peers/libtorch_peer")
    scripts = (ROOT / "benchmarks/peers" / name for name in PYTHON_PEERS)
    return libtorch + "".join(output_of(sys.executable, script) for script in scripts)


def chart(tables: str) -> str:
    """A bar for each peer in each table: the geometric mean of its time over tautnn's."""
    bars: list[tuple[str, float]] = []
    for table in tables.split("\n\n"):
        rows = [
            [cell.strip() for cell in row.split("|")[1:-1]] for row in table.strip().splitlines()
        ]
        if rows[-1][:1] == ["Geometric mean"]:
            for peer, mean in zip(rows[0][2:], rows[-1][2:], strict=True):
                if mean and not peer.startswith(NOT_PEERS):
                    bars.append((f"{rows[0][0]}: {peer}", float(mean[:-1])))

    def x_of(ratio: float) -> float:
        return 330 + 130 * math.log10(ratio)

    bottom = 40 + 18 * len(bars)
    parts = [
        '<text x="10" y="20" font-weight="bold">Time over that of tautnn, geometric mean</text>'
    ]
    for tick in 1, 10, 100, 1000:
        parts.append(f'<path d="M{x_of(tick)} 34V{bottom}" stroke="#ccc"/>')
        parts.append(
            f'<text x="{x_of(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>'
        )
    for index, (label, ratio) in enumerate(bars):
        y, end = 50 + 18 * index, x_of(ratio)
        parts.append(f'<text x="300" y="{y}" text-anchor="end">{escape(label)}</text>')
        parts.append(f'<path d="M330 {y - 4}H{end:.0f}" stroke="#0072b2" stroke-width="12"/>')
        parts.append(f'<text x="{max(end, 330) + 5:.0f}" y="{y}">{ratio:.3g}x</text>')
    size = f'width="780" height="{bottom + 26}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build-benchmarks")
    parser.add_argument("--peers", type=Path, help="more results, in the format of harness.hpp")
    options = parser.parse_args()
    folder: Path = options.build

    subprocess.run(
        [ROOT / "tools/install-packages", "libbenchmark-dev", "libeigen3-dev"], check=True
    )
    targets = ["benchmark_all", "benchmark_latency", "pima", "tabular"]
    build(ROOT, folder, targets, "-DTAUTNN_BUILD_BENCHMARKS=ON")
    others = torch_peers(folder) + (options.peers.read_text() if options.peers else "")
    (folder / "peers.tsv").write_text(whole_runs(folder) + others)
    tables = output_of(folder / "benchmarks/benchmark_all", f"--peers={folder / 'peers.tsv'}")
    tables += output_of(folder / "benchmarks/benchmark_latency")
    (folder / "results.md").write_text(tables)
    (folder / "results.svg").write_text(chart(tables))
    print(f"{tables}\nWrote results.md and results.svg in {folder}")


if __name__ == "__main__":
    main()

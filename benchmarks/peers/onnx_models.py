"""Imports ONNX files, compares their results with ONNX Runtime's, and times one sample in both.

A file NAME.options beside NAME.onnx holds the importer's options for it. ONNX Runtime has one
thread, and its time is less that of a model of Identity nodes with the same inputs and outputs,
which is the cost of calling it from Python. A time series is timed on one signal of 211 steps.
"""

import argparse
import shlex
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import onnx
from onnx import helper, numpy_helper
from timing import fastest

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
from onnx_runner import Failure, Network, Problem, Refusal, Tools, onnx_runtime  # noqa: E402

TOLERANCE = 1e-4
ROUNDS = 5


@dataclass
class Subject:
    file: Path
    options: list[str]
    network: Network
    import_seconds: float = np.nan
    compile_seconds: float = np.nan


def identity_model(problem: Problem, outputs: list[np.ndarray]) -> bytes:
    def declare(name: str, x: np.ndarray) -> onnx.ValueInfoProto:
        kind = helper.np_dtype_to_tensor_dtype(x.dtype)
        return helper.make_tensor_value_info(name, kind, x.shape)

    named = {f"identity {index}": y for index, y in enumerate(outputs)}
    graph = helper.make_graph(
        [helper.make_node("Identity", [f"{name} source"], [name]) for name in named],
        "overhead",
        [declare(name, x) for name, x in problem.feed.items()],
        [declare(name, y) for name, y in named.items()],
        [numpy_helper.from_array(y, f"{name} source") for name, y in named.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())


def compare(subject: Subject, seconds: float) -> tuple[float, float, float]:
    """The error, and the microseconds that we and ONNX Runtime take."""
    network = subject.network
    model = onnx.load(subject.file, load_external_data=False)
    problem = Problem.draw(model, subject.options, network.timed)
    found = network.run(problem.live)
    try:
        session = onnx_runtime(str(subject.file))
        expected = problem.solve(session)
    except Exception as error:  # Its errors have no base class of their own.
        raise Failure(f"ONNX Runtime cannot run it: {error}") from error
    if any(each.dtype.kind == "f" and np.isnan(each).any() for each in expected):
        raise Failure("ONNX Runtime gives NaN on the random inputs, so there is nothing to compare")
    error_found = network.error(found, expected)
    if seconds == 0:
        return error_found, np.nan, np.nan
    idle = onnx_runtime(identity_model(problem, expected))
    share = seconds / ROUNDS / 3
    rounds = [
        (
            network.run(problem.live, share)[-1][0],
            fastest(lambda: session.run(problem.outputs, problem.feed), share),
            fastest(lambda: idle.run(None, problem.feed), share),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs, overhead = np.min(rounds, axis=0) / 1000
    return error_found, ours, theirs - overhead


def prepare(tools: Tools, file: Path, arguments: argparse.Namespace) -> Subject:
    beside = file.with_suffix(".options")
    options = shlex.split(f"{beside.read_text() if beside.exists() else ''} {arguments.options}")
    name = f"{file.parent.name}_{file.stem}"
    if arguments.check:
        return Subject(file, options, tools.import_file(file, name, [*options, "--class-only"]))
    if arguments.reuse and (program := tools.header(name).with_suffix("")).exists():
        return Subject(file, options, Network(tools.header(name), False, program))
    start = time.perf_counter()
    network = tools.import_file(file, name, options)
    imported = time.perf_counter()
    tools.compile([network], shlex.split(arguments.flags))
    return Subject(file, options, network, imported - start, time.perf_counter() - imported)


def report(tools: Tools, arguments: argparse.Namespace) -> bool:
    """Whether all that was imported is right."""
    width = max(len(file.stem) for file in arguments.files)
    subjects, ratios, refused, right = [], [], 0, 0
    for file in arguments.files:
        try:
            subjects.append(prepare(tools, file, arguments))
        except (Refusal, Failure) as reason:
            refused += isinstance(reason, Refusal)
            verdict = "refused" if isinstance(reason, Refusal) else "WRONG"
            print(f"{file.stem:{width}} {verdict}: {reason}".replace("\n", "\n    "), flush=True)
    if arguments.check:
        tools.compile_quickly([subject.network for subject in subjects])

    titles = ["Error", "Import, s", "Compile, s", "tautnn, us", "ORT, us", "Speed-up"]
    print(" " * width, *(f"{title:>10}" for title in titles[: 1 if arguments.check else None]))
    for subject in subjects:
        print(f"{subject.file.stem:{width}}", end=" ")
        try:
            error, ours, theirs = compare(subject, 0 if arguments.check else arguments.seconds)
        except Failure as reason:
            print(f"WRONG: {reason}")
            continue
        row = f"{error:10.1e}"
        if not arguments.check:
            row += f" {subject.import_seconds:10.1f} {subject.compile_seconds:10.1f}"
            row += f" {ours:10.2f} {theirs:10.2f} {theirs / ours:10.2f}"
            ratios += [theirs / ours] if theirs > 0 else []
        right += error <= TOLERANCE
        print(row if error <= TOLERANCE else f"{row} WRONG", flush=True)

    wrong = len(arguments.files) - right - refused
    print(f"{right} agree, {refused} are refused and {wrong} are wrong.")
    if ratios:
        print(f"The geometric mean of {len(ratios)} speed-ups is {geometric_mean(ratios):.2f}.")
    return wrong == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--options", default="", help="for every import: --options='--dim n=8'")
    parser.add_argument("--check", action="store_true", help="compile quickly, and do not time")
    parser.add_argument("--flags", default="-O2 -march=native", help="the compiler's")
    parser.add_argument("--seconds", type=float, default=0.6, help="of timing, for each file")
    parser.add_argument("--reuse", action="store_true", help="time the programs that --keep left")
    Tools.add_options(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not report(Tools.of(arguments, temporary), arguments))


if __name__ == "__main__":
    main()

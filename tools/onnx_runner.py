"""Imports ONNX files, compiles the results and runs them, for the scripts that check the importer.

It needs numpy, onnx, onnxruntime and safetensors. The C++ half is onnx_runner.hpp.
"""

import argparse
import os
import re
import shutil
import struct
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from safetensors.numpy import load_file

ROOT = Path(__file__).resolve().parent.parent
QUICK_FLAGS = ["-O0", "-march=native", "-DTAUTNN_NO_FORCED_INLINING", "-U__NO_INLINE__"]
MOST_IN_A_PROGRAM = 40
STEPS = 211
"""The length of a time series. No other axis is likely to have it, so it marks the axis of time."""


class Failure(Exception):
    """The importer or its result is at fault."""


class Refusal(Exception):
    """The importer declined a file, with these reasons."""


@dataclass
class Network:
    """An imported model. Its header's name is also its namespace."""

    header: Path
    class_only: bool
    program: Path | None = None
    compile_error: str = ""
    timed: bool = field(init=False)

    def __post_init__(self) -> None:
        self.timed = bool(re.search(r"using Input =[^;]*TimeSeries<", self.header.read_text()))

    def run(self, inputs: Sequence[np.ndarray], seconds: float = 0) -> list[np.ndarray]:
        """The flat outputs. After timing for `seconds`, the nanoseconds of a call follow them."""
        if self.program is None:
            raise Failure(f"it does not compile: {self.compile_error}")
        message = []
        if self.class_only:
            weights = load_file(self.header.with_suffix(".safetensors"))
            message.append(count(len(weights)))
            for key, tensor in weights.items():
                message += [count(len(key.encode())), key.encode(), packed(tensor)]
        message += [count(len(inputs)), *(packed(self.steps_first(x)) for x in inputs)]
        command = [str(self.program), self.header.stem, str(seconds)]
        done = subprocess.run(command, input=b"".join(message), capture_output=True)
        if done.returncode != 0:
            raise Failure(f"its program ends with {done.returncode}: {text(done.stderr)}")
        return list(unpacked(done.stdout))

    def steps_first(self, x: np.ndarray) -> np.ndarray:
        return np.moveaxis(x, x.shape.index(STEPS), 0) if self.timed and STEPS in x.shape else x

    def pair_up(
        self, found: Sequence[np.ndarray], expected: Sequence[np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each output, flat, with the one that it should equal."""
        if len(found) != len(expected):
            raise Failure(f"it has {len(found)} outputs, not {len(expected)}")
        for index, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
            if self.timed and STEPS not in theirs.shape:  # A stream answers at every step.
                ours = ours.reshape(STEPS, -1)[-1]
            if ours.size != theirs.size:
                raise Failure(f"output {index} has {ours.size} values, not {theirs.size}")
            yield ours, self.steps_first(theirs).ravel()

    def error(self, found: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> float:
        """The largest difference, as a share of its output's largest magnitude if over 1."""
        worst = 0.0
        for ours, theirs in self.pair_up(found, expected):
            finite = np.isfinite(theirs)
            alike = np.array_equal(ours[~finite], theirs[~finite], equal_nan=True)
            if not alike or not np.isfinite(ours[finite]).all():
                return np.inf
            a, b = ours[finite].astype(float), theirs[finite].astype(float)
            worst = max(worst, np.abs(a - b).max(initial=0) / np.abs(b).max(initial=1))
        return worst


def text(output: bytes) -> str:
    return output.decode(errors="replace").strip()


def count(number: int) -> bytes:
    return struct.pack("=Q", number)


def packed(values: np.ndarray) -> bytes:
    return count(values.size) + values.astype(np.float32).tobytes()


def unpacked(data: bytes) -> Iterator[np.ndarray]:
    offset = 0
    while offset < len(data):
        (size,) = struct.unpack_from("=Q", data, offset)
        yield np.frombuffer(data, np.float32, size, offset + 8)
        offset += 8 + 4 * size


@dataclass
class Tools:
    importer: str
    compiler: str
    jobs: int
    folder: Path

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        built = str(ROOT / "build-importer" / "bin" / "tautnn-import")
        parser.add_argument("--importer", default=built, help="default: that of tools/import")
        parser.add_argument("--compiler", default="g++")
        parser.add_argument("--jobs", type=int, default=os.cpu_count())
        parser.add_argument("--keep", type=Path, help="a folder in which to leave what is written")

    @staticmethod
    def of(arguments: argparse.Namespace, temporary: str) -> "Tools":
        if not shutil.which(arguments.importer):
            raise SystemExit(f"There is no {arguments.importer}. `tools/import --help` builds one.")
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return Tools(arguments.importer, arguments.compiler, arguments.jobs, folder)

    def header(self, name: str) -> Path:
        return self.folder / f"net_{re.sub('[^0-9A-Za-z]+', '_', name)}.hpp"

    def import_file(
        self, file: Path, name: str, options: Sequence[str] = (), seconds: float = 300
    ) -> Network:
        header = self.header(name)
        command = [self.importer, str(file), "-o", str(header), "--name", header.stem, "--force"]
        try:
            done = subprocess.run([*command, *options], capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            raise Failure(f"the importer takes over {seconds} s") from None
        if done.returncode == 1 and done.stderr:
            raise Refusal(text(done.stderr))
        if done.returncode != 0:
            raise Failure(f"the importer ends with {done.returncode}: {text(done.stderr)}")
        return Network(header, "--class-only" in options)

    def compile(self, networks: Sequence[Network], flags: Sequence[str]) -> None:
        """Gives the networks one program, or those that are at fault their `compile_error`."""
        if not networks:
            return
        lines = [f'#include "{each.header.name}"' for each in networks]
        lines += ['#include "onnx_runner.hpp"', "int main(int, char** arguments) {"]
        for each in networks:
            name = each.header.stem
            call = f"run({name}::model, std::atof(arguments[2]))"
            call = f"load_and_run<{name}::Network>()" if each.class_only else call
            lines.append(f'  if (std::string_view{{"{name}"}} == arguments[1]) runner::{call};')
        source = networks[0].header.with_suffix(".cpp")
        source.write_text("\n".join([*lines, "}", ""]))
        program = source.with_suffix("")
        command = [self.compiler, "-std=c++20", *flags, f"-I{ROOT}/include", f"-I{ROOT}/tools"]
        done = subprocess.run([*command, str(source), "-o", str(program)], capture_output=True)
        errors = text(done.stderr)
        if done.returncode == 0:
            for each in networks:
                each.program = program
        elif len(networks) == 1:
            first = re.search(r"error:.*", errors)
            networks[0].compile_error = (first[0] if first else errors)[:500]
        else:
            words = set(re.findall(r"\w+", errors))
            named = [each for each in networks if each.header.stem in words]
            others = [each for each in networks if each.header.stem not in words]
            parts = [*([each] for each in named), others] if named else [others[::2], others[1::2]]
            for part in parts:
                self.compile(part, flags)

    def compile_quickly(self, networks: Sequence[Network]) -> None:
        """Parsing the library takes longer than most networks do, so many share a program."""
        programs = self.jobs * -(-len(networks) // (self.jobs * MOST_IN_A_PROGRAM))
        with ThreadPoolExecutor(self.jobs) as pool:
            list(
                pool.map(
                    lambda i: self.compile(networks[i::programs], QUICK_FLAGS), range(programs)
                )
            )


def graph_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Old files list their weights as inputs too."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [each for each in model.graph.input if each.name not in weights]


@dataclass
class Problem:
    """Seeded random inputs for a file, of the shapes that the importer's options give it."""

    feed: dict[str, np.ndarray]
    live: list[np.ndarray]
    outputs: list[str] | None

    @staticmethod
    def draw(model: onnx.ModelProto, options: Sequence[str], timed: bool) -> "Problem":
        parser = argparse.ArgumentParser(allow_abbrev=False)
        for option in ("--dim", "--shape", "--value", "--output"):
            parser.add_argument(option, action="append", default=[])
        given = parser.parse_known_args(options)[0]
        dims, shapes, values = (
            dict(each.rsplit("=", 1) for each in listed)
            for listed in (given.dim, given.shape, given.value)
        )
        random = np.random.default_rng(0)
        problem = Problem({}, [], given.output or None)
        for each in graph_inputs(model):
            declared = each.type.tensor_type
            kind = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
            shape = [d.dim_value or int(dims.get(d.dim_param, 0)) for d in declared.shape.dim]
            if each.name in shapes:
                shape = [int(size) for size in shapes[each.name].split(",") if size]
            free = [axis for axis, size in enumerate(shape) if size <= 0]
            shape = [max(size, 1) for size in shape]
            if timed and free:
                batch = [a for a in free if "batch" in declared.shape.dim[a].dim_param.lower()]
                shape[max(free, key=lambda axis: (axis not in batch, axis))] = STEPS
            if each.name in values:
                x = np.resize([float(number) for number in values[each.name].split(",")], shape)
            elif kind.kind == "f":
                x = random.standard_normal(shape)
            else:  # Small, since they may be indices.
                x = random.integers(0, 2 if kind.kind == "b" else 4, shape)
            problem.feed[each.name] = np.asarray(x, kind)
            if each.name not in values:
                problem.live.append(problem.feed[each.name])
        return problem

    def solve(self, session: onnxruntime.InferenceSession) -> list[np.ndarray]:
        """A ZipMap's dictionaries become their values, and a text label its place among those."""
        outputs = session.run(self.outputs, self.feed)
        labels = [label for y in outputs if isinstance(y, list) for label in y[0]]

        def numbers(y: np.ndarray | list[dict[str, float]]) -> np.ndarray:
            if isinstance(y, list):
                return np.array([list(row.values()) for row in y])
            return np.array([labels.index(each) for each in y.flat]) if y.dtype == object else y

        return [numbers(y) for y in outputs]


def onnx_runtime(model: str | bytes, optimize: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    onnxruntime.set_default_logger_severity(4)
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

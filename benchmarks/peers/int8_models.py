"""Imports int8 .tflite files, compares their bytes with TFLite Micro's, and times them and XNNPACK.

It needs tflite-micro and ai-edge-litert. Each file has one int8 input and one int8 output. XNNPACK
has one thread. Each side's time is less that of a call from Python that computes next to nothing.
"""

import argparse
import ctypes
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from tflite_micro.python.tflite_micro import runtime
from timing import fastest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES, ROUNDS, CALLS = 20, 10, 16
REPEAT = """#include "model.h"
extern "C" [[gnu::visibility("default")]] void repeat(int calls, const int8_t* x, int8_t* y) {
  while (calls-- > 0) model_run(x, y);
}
"""


def build(file: Path, folder: Path, arguments: argparse.Namespace) -> ctypes.CDLL:
    command = [arguments.importer, file, "-o", folder / "model.hpp", "--c-api"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    (folder / "repeat.cpp").write_text(REPEAT)
    # Hidden symbols, since each library has its own network under the same names.
    flags = ["-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", f"-I{ROOT}/include"]
    sources = [f"{folder}/model.cpp", f"{folder}/repeat.cpp", "-o", f"{folder}/model.so"]
    subprocess.run(
        [arguments.compiler, *shlex.split(arguments.flags), *flags, *sources], check=True
    )
    return ctypes.CDLL(str(folder / "model.so"))


def xnnpack(content: bytes) -> Callable[[], object]:
    interpreter = Interpreter(model_content=content, num_threads=1)
    interpreter.allocate_tensors()
    given = interpreter.get_input_details()[0]
    x = np.random.default_rng(0).integers(-128, 128, given["shape"], np.int8)
    interpreter.set_tensor(given["index"], x)
    invoke: Callable[[], object] = interpreter.invoke
    return invoke


def idle_model() -> bytes:
    """It has no operator, and returns its input."""
    tensor = schema.TensorT([1], schema.TensorType.INT8)
    body = schema.SubGraphT(tensors=[tensor], inputs=[0], outputs=[0], operators=[])
    model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[body], buffers=[schema.BufferT()])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def compare(file: Path, library: ctypes.CDLL, seconds: float) -> tuple[int, float, float]:
    """The bytes that differ, and the microseconds that we and XNNPACK take."""
    micro = runtime.Interpreter.from_file(str(file))
    x = np.zeros(micro.get_input_details(0)["shape"], np.int8)
    y = np.zeros(micro.get_output_details(0)["shape"], np.int8)
    buffers = ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(y.ctypes.data)
    random, differences = np.random.default_rng(0), 0
    for _ in range(SAMPLES):
        x[...] = random.integers(-128, 128, x.shape, np.int8)
        micro.set_input(x, 0)
        micro.invoke()
        library.repeat(1, *buffers)
        differences += int((y != micro.get_output(0)).sum())

    calls = [lambda: library.repeat(CALLS, *buffers), lambda: library.repeat(0, *buffers)]
    calls += [xnnpack(file.read_bytes()), xnnpack(idle_model())]
    rounds = [
        [fastest(call, seconds / ROUNDS / len(calls)) for call in calls] for _ in range(ROUNDS)
    ]
    ours, our_idle, theirs, their_idle = np.min(rounds, axis=0) / 1000
    return differences, (ours - our_idle) / CALLS, theirs - their_idle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--importer", default=ROOT / "tools" / "import")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--flags", default="-O2 -march=native", help="the compiler's")
    parser.add_argument("--seconds", type=float, default=2, help="of timing, for each file")
    arguments = parser.parse_args()
    print(f"{'':32}{'Wrong bytes':>12}{'tautnn, us':>12}{'XNNPACK, us':>12}{'Speed-up':>12}")
    ratios, wrong = [], 0
    for file in arguments.files:
        with tempfile.TemporaryDirectory() as folder:
            library = build(file, Path(folder), arguments)
            differences, ours, theirs = compare(file, library, arguments.seconds)
        print(f"{file.stem:32}{differences:12}{ours:12.2f}{theirs:12.2f}{theirs / ours:12.2f}")
        ratios.append(theirs / ours)
        wrong += differences
    print(f"The geometric mean of {len(ratios)} speed-ups is {geometric_mean(ratios):.2f}.")
    raise SystemExit(wrong > 0)


if __name__ == "__main__":
    main()

"""Writes quantized.onnx to tests/importer/models, and its results to quantized.txt there.

ONNX Runtime's quantiser makes it, with uint8 activations and a scale for each channel, and drops
its ReLU into a range. The results are ONNX Runtime's, in the format of make_fixtures.py.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from make_metric_fixtures import line
from onnx import numpy_helper, parser
from onnx_runner import onnx_runtime
from onnxruntime.quantization import QuantType, quantize_static

MODELS = Path(__file__).resolve().parent.parent / "tests" / "importer" / "models"
NETWORK = """
<ir_version: 8, opset_import: ["": 17]>
network (float[1,2,8] signal) => (float[1,3,3] pooled, float[1,4] scores) {
    filtered = Conv(signal, taps, shift)
    rectified = Relu(filtered)
    pooled = MaxPool<kernel_shape = [2], strides = [2]>(rectified)
    flat = Flatten(pooled)
    scores = Gemm(flat, matrix, offset)
}"""
random = np.random.default_rng(0)


def draw(*shape: int) -> np.ndarray:
    return random.uniform(-1, 1, shape).round(2).astype(np.float32)


@dataclass
class Calibration:
    samples: Iterator[np.ndarray]

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"signal": x} for x in self.samples), None)


def main() -> None:
    model = parser.parse_model(NETWORK)
    shapes = {"taps": (3, 2, 3), "shift": (3,), "matrix": (9, 4), "offset": (4,)}
    model.graph.initializer.extend(numpy_helper.from_array(draw(*s), n) for n, s in shapes.items())
    file = MODELS / "quantized.onnx"
    calibration = Calibration(iter(draw(50, 1, 2, 8)))
    quantize_static(model, file, calibration, per_channel=True, activation_type=QuantType.QUInt8)

    signals, session = draw(8, 1, 2, 8), onnx_runtime(str(file), optimize=False)
    outputs = zip(*(session.run(None, {"signal": x}) for x in signals), strict=True)
    text = "case quantized\n" + line("input0", signals)
    text += "".join(line(f"output{k}", np.stack(each)) for k, each in enumerate(outputs))
    (MODELS / "quantized.txt").write_text(text)


if __name__ == "__main__":
    main()

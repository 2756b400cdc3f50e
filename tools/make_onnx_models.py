"""Writes small ONNX models to tests/importer/models, and their results to results.txt there.

Each PyTorch network goes through both exporters, as NAME_script.onnx and NAME_dynamo.onnx. Results
have the format of make_fixtures.py, and come from PyTorch and scikit-learn. It needs onnxscript 0.7
and skl2onnx.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from make_fixtures import TESTS, case, draw
from onnx import helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn
from torch.nn import functional

MODELS = TESTS / "importer" / "models"


class Policy(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("offset", draw(3))
        self.encoder, self.norm = nn.Linear(6, 8), nn.LayerNorm(8)
        self.trunk = nn.Sequential(nn.Linear(11, 8), nn.ELU(), nn.Linear(8, 8), nn.Mish())
        self.actor, self.critic = nn.Linear(8, 4), nn.Linear(8, 1)

    def forward(self, history: Tensor, command: Tensor) -> tuple[Tensor, ...]:
        seen = self.norm(functional.silu(self.encoder(history))).mean(1)
        h = self.trunk(torch.cat([seen, (command - self.get_buffer("offset")).clamp(-1, 1)], -1))
        centre, spread = self.actor(h).chunk(2, -1)
        return 0.25 * centre.tanh(), functional.softplus(spread), self.critic(h)


class Cnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(2, 4, 3, 2, 1), nn.BatchNorm2d(4), nn.Hardswish())
        self.norm, self.act = nn.BatchNorm2d(4), nn.PReLU(4)
        self.depthwise = nn.Conv2d(4, 4, 3, padding=1, groups=4)
        self.squeeze, self.excite = nn.Conv2d(4, 2, 1), nn.Conv2d(2, 4, 1)
        self.head = nn.Linear(16, 3)

    def forward(self, image: Tensor) -> Tensor:
        h = functional.max_pool2d(self.stem(image), 2, ceil_mode=True)
        g = self.depthwise(self.act(self.norm(h)))
        summary = self.squeeze(functional.adaptive_avg_pool2d(g, 1)).relu()
        h = h + g * functional.hardsigmoid(self.excite(summary))
        return self.head(functional.avg_pool2d(h, 3, 2, 1).flatten(1)).log_softmax(-1)


class Unet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.norm = nn.Conv2d(1, 4, 3, padding=1), nn.GroupNorm(2, 4)
        self.down = nn.Conv2d(4, 2, 3, 2, 1, padding_mode="reflect")
        self.up = nn.ConvTranspose2d(2, 2, 3, 2, 1, output_padding=1)
        self.last = nn.Conv2d(10, 2, 1)

    def forward(self, image: Tensor) -> Tensor:
        skip = functional.leaky_relu(self.norm(self.first(image)), 0.1)
        h = functional.gelu(self.down(skip))
        wider = [functional.interpolate(h, scale_factor=2, mode=m) for m in ("nearest", "bilinear")]
        return self.last(torch.cat([skip, self.up(h), *wider], 1)).sigmoid()


class Recurrent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate = nn.Linear(3, 4)
        self.both = nn.GRU(2, 2, batch_first=True, bidirectional=True)
        self.lstm = nn.LSTM(4, 3, num_layers=2, batch_first=True)
        self.head = nn.Linear(3, 2)

    def forward(self, steps: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, ...]:
        y, (h, c) = self.lstm(self.both(functional.glu(self.gate(steps)))[0], (h, c))
        return self.head(y[:, -1]), h, c


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.position = nn.Embedding(7, 6), nn.Parameter(draw(5, 6))
        self.block = nn.TransformerEncoderLayer(6, 2, 8, 0, "gelu", batch_first=True)
        self.head = nn.Linear(6, 4)

    def forward(self, tokens: Tensor) -> tuple[Tensor, ...]:
        mask = torch.full((5, 5), -torch.inf).triu(1)
        scores = self.head(self.block(self.embed(tokens) + self.position, mask))
        return scores.softmax(-1), scores[:, -1].argmax(-1)


class Tcn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.mix = nn.Conv1d(1, 3, 3), nn.Conv1d(3, 1, 1)
        self.gated = nn.Conv1d(3, 6, 2, dilation=4)

    def forward(self, signal: Tensor) -> Tensor:
        h = self.first(functional.pad(signal, (2, 0)))
        value, gate = self.gated(functional.pad(h, (4, 0))).split(3, 1)
        return self.mix(h + value.tanh() * gate.sigmoid())


class Pedal(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gru, self.head = nn.GRU(1, 4, batch_first=True), nn.Linear(4, 1)

    def forward(self, signal: Tensor) -> Tensor:
        return self.head(self.gru(signal)[0]) + signal


class Cell(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv, self.levels = nn.Conv1d(2, 3, 3, padding=2), nn.LSTM(3, 3, num_layers=2)
        self.gain, self.cell = nn.Parameter(torch.ones(3)), nn.LSTMCell(3, 3)

    def forward(self, frame: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, ...]:
        x = self.levels(self.conv(frame)[..., :-2].permute(2, 0, 1))[0][-1]
        h, c = self.cell(x * (x.square().mean(-1, keepdim=True) + 1e-3).rsqrt() * self.gain, (h, c))
        scores = h.clone()
        scores[:, 1:] = 2 * c[:, :2]
        return scores, h, c


@dataclass
class Export:
    network: nn.Module
    inputs: dict[str, Tensor]
    outputs: Sequence[str]
    script_opset: int
    dynamo_opset: int
    free: dict[int, str] | None = None
    """The names of the axes that are free in every input."""


def tidy_up(path: Path) -> None:
    """Drops stack traces, with their paths, and what else is bulky. Name scopes stay."""
    model = onnx.load(path, load_external_data=False)
    graph = model.graph
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.doc_string = ""
        for entry in list(part.metadata_props):
            if entry.key != "pkg.torch.onnx.name_scopes":
                part.metadata_props.remove(entry)
    path.write_bytes(model.SerializeToString())
    data = path.with_suffix(".onnx.data")
    if data.exists() and data.stat().st_size == 0:
        data.unlink()


def randomize(network: nn.Module) -> None:
    """Leaves no tensor at the zeros or ones that would hide a mistake."""
    with torch.no_grad():
        for key, tensor in network.state_dict().items():
            if tensor.is_floating_point():
                tensor.copy_(draw(*tensor.shape) * 0.7 + key.endswith("running_var"))


def export(folder: Path, name: str, each: Export, dynamo: bool) -> None:
    path = folder / f"{name}_{'dynamo' if dynamo else 'script'}.onnx"
    free = dict.fromkeys(each.inputs, each.free) if each.free else None
    torch.onnx.export(
        each.network,
        tuple(each.inputs.values()),
        path,
        input_names=list(each.inputs),
        output_names=each.outputs,
        opset_version=each.dynamo_opset if dynamo else each.script_opset,
        dynamo=dynamo,
        dynamic_shapes=free if dynamo else None,
        dynamic_axes=None if dynamo else free,
        verbose=False,
    )
    tidy_up(path)


def results(name: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> str:
    named = {f"input{i}": x.double().round(decimals=2) for i, x in enumerate(inputs)}
    return case(name, **named, **{f"output{i}": y.double() for i, y in enumerate(outputs)})


def from_pytorch(name: str, each: Export) -> str:
    randomize(each.network.eval())
    outputs = each.network(*each.inputs.values())
    for dynamo in (False, True):
        export(MODELS, name, each, dynamo)
    listed = outputs if isinstance(outputs, tuple) else [outputs]
    return results(name, list(each.inputs.values()), listed)


def from_scikit_learn() -> str:
    x = (draw(30, 4) * torch.tensor([1, 10, 3, 5]) + 2).numpy()
    labels = np.array([10, 20, 30])[(x[:, 0] > 2).astype(int) + (x[:, 1] > 2)]
    network = MLPClassifier((5,), learning_rate_init=0.02, max_iter=30, random_state=0)
    pipeline = make_pipeline(StandardScaler(), network).fit(x, labels)
    onnx.save(to_onnx(pipeline, x[:1], "classifier", target_opset=17), MODELS / "classifier.onnx")
    outputs = [pipeline.predict(x[:1]), pipeline.predict_proba(x[:1])]
    return results("classifier", [torch.tensor(x[:1])], [torch.tensor(y) for y in outputs])


def channels_last() -> str:
    """A Keras CNN as tf2onnx writes it: transposes, uneven SAME padding, and MatMul with Add."""
    weights = {
        "model/conv2d/Conv2D/ReadVariableOp:0": draw(3, 2, 3, 3),
        "model/conv2d/BiasAdd/ReadVariableOp:0": draw(3),
        "model/dense/MatMul/ReadVariableOp:0": draw(12, 2) * 0.3,
        "model/dense/BiasAdd/ReadVariableOp:0": draw(2),
    }
    kernel, shift, matrix, bias = weights
    nodes: list[onnx.NodeProto] = []

    def then(op: str, name: str, *constants: str, **attributes: list[int]) -> None:
        operands = [nodes[-1].output[0] if nodes else "image", *constants]
        name = f"model/{name}"
        nodes.append(helper.make_node(op, operands, [f"{name}:0"], name, None, None, **attributes))

    then("Transpose", "conv2d/BiasAdd__6", perm=[0, 3, 1, 2])
    then("Conv", "conv2d/BiasAdd", kernel, shift, strides=[2, 2], pads=[0, 0, 1, 1])
    then("Relu", "conv2d/Relu")
    then("MaxPool", "max_pooling2d/MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    then("Transpose", "max_pooling2d/MaxPool__12", perm=[0, 2, 3, 1])
    then("Reshape", "flatten/Reshape", "const_fold_opt__16")
    then("MatMul", "dense/MatMul", matrix)
    then("Add", "dense/BiasAdd", bias)
    then("Softmax", "dense/Softmax")
    constants = {**weights, "const_fold_opt__16": torch.tensor([-1, 12])}
    graph = helper.make_graph(
        nodes,
        "tf2onnx",
        [helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, ["unk__17", 8, 8, 2])],
        [helper.make_tensor_value_info(nodes[-1].output[0], 1, ["unk__18", 2])],
        [numpy_helper.from_array(tensor.numpy(), name) for name, tensor in constants.items()],
    )
    model = helper.make_model(graph, ir_version=6, opset_imports=[helper.make_opsetid("", 11)])
    onnx.save(model, MODELS / "channels_last.onnx")

    image = draw(1, 8, 8, 2)
    padded = functional.pad(image.permute(0, 3, 1, 2), (0, 1, 0, 1))
    h = functional.conv2d(padded, weights[kernel], weights[shift], 2).relu()
    h = functional.max_pool2d(h, 2).permute(0, 2, 3, 1).flatten(1)
    return results("channels_last", [image], [(h @ weights[matrix] + weights[bias]).softmax(-1)])


def main() -> None:
    torch.manual_seed(0)
    MODELS.mkdir(parents=True, exist_ok=True)
    seen = {"history": draw(1, 4, 6), "command": draw(1, 3, low=-2, high=2)}
    state = {"steps": draw(1, 4, 3), "h": draw(2, 1, 3), "c": draw(2, 1, 3)}
    tokens = {"tokens": torch.tensor([[3, 0, 6, 3, 1]])}
    exports = {
        "policy": Export(Policy(), seen, ["action", "spread", "value"], 11, 20),
        "cnn": Export(Cnn(), {"image": draw(1, 2, 9, 13)}, ["scores"], 14, 18),
        "unet": Export(Unet(), {"image": draw(1, 1, 4, 6)}, ["mask"], 13, 21),
        "recurrent": Export(Recurrent(), state, ["y", "next_h", "next_c"], 9, 20),
        "transformer": Export(Transformer(), tokens, ["probabilities", "next"], 17, 23),
        "tcn": Export(Tcn(), {"signal": draw(1, 1, 24)}, ["wet"], 12, 19, {2: "time"}),
        "pedal": Export(Pedal(), {"signal": draw(1, 12, 1)}, ["wet"], 16, 20, {1: "time"}),
    }
    text = "".join(from_pytorch(name, each) for name, each in exports.items())
    text += from_scikit_learn() + channels_last()
    frame = {"frame": draw(1, 2, 4), "h": draw(1, 3), "c": draw(1, 3)}
    text += from_pytorch("cell", Export(Cell(), frame, ["scores", "next_h", "next_c"], 15, 22))
    (MODELS / "results.txt").write_text(text)


if __name__ == "__main__":
    main()

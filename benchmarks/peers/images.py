"""The networks of benchmarks/tiny in XNNPACK and ONNX Runtime, as lines for the harness's --peers.

Both peers get each BatchNorm folded into the weights before it, as their converters would do.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import count

import numpy as np
import torch
from python_peers import has_onnx, line, onnx_runtime, random_values
from timing import fastest

Pads = tuple[int, int, int, int]
"""Top, left, bottom and right."""


@dataclass(eq=False)
class Node:
    """An op, and its result of `shape` for one image: channels, then any height and width."""

    kind: str
    shape: tuple[int, ...]
    inputs: list["Node"] = field(default_factory=list)
    weights: list[np.ndarray] = field(default_factory=list)
    relu: bool = False
    stride: int = 1
    depthwise: bool = False
    pads: Pads = (0, 0, 0, 0)


def same_pads(size: tuple[int, ...], kernel: tuple[int, ...], stride: int) -> Pads:
    down, across = (
        max((n - 1) // stride * stride + k - n, 0) for n, k in zip(size, kernel, strict=True)
    )
    return down // 2, across // 2, down - down // 2, across - across // 2


class Graph:
    """Draws weights as tiny::draw_weights does, so layers must come in the order of their keys."""

    def __init__(self, *shape: int) -> None:
        self.nodes = [Node("input", shape)]
        self.seeds = count()

    def add(self, node: Node) -> Node:
        node.inputs = node.inputs or [self.nodes[-1]]
        self.nodes.append(node)
        return node

    def draw(self, *shape: int) -> np.ndarray:
        scale = float(np.sqrt(5 / np.prod(shape[1:]))) if len(shape) > 1 else 0.1
        return np.asarray(random_values(shape, next(self.seeds), scale))

    def conv(
        self,
        channels: int | None,
        kernel: tuple[int, int],
        stride: int = 1,
        *,
        x: Node | None = None,
        pads: Pads | None = None,
        norm: bool = True,
        relu: bool = True,
    ) -> Node:
        """Without `channels` it is depthwise, and without `pads` it has TensorFlow's SAME."""
        x = x or self.nodes[-1]
        out, size = channels or x.shape[0], x.shape[1:]
        weight, bias = self.draw(out, x.shape[0] if channels else 1, *kernel), self.draw(out)
        if norm:
            gain, shift, mean, variance = (self.draw(out) for _ in range(4))
            scale = (1 + gain) / np.sqrt(1 + variance + 1e-5)
            weight, bias = weight * scale[:, None, None, None], (bias - mean) * scale + shift
        pads = pads or same_pads(size, kernel, stride)
        sizes = ((size[i] + pads[i] + pads[i + 2] - kernel[i]) // stride + 1 for i in (0, 1))
        shape = out, *sizes
        return self.add(Node("conv", shape, [x], [weight, bias], relu, stride, not channels, pads))

    def separable(self, channels: int, stride: int = 1, pads: Pads | None = None) -> None:
        self.conv(None, (3, 3), stride, pads=pads)
        self.conv(channels, (1, 1))

    def max_pool(self) -> None:
        channels, height, width = self.nodes[-1].shape
        self.add(Node("max", (channels, height // 2, width // 2)))

    def dense(self, outputs: int) -> None:
        weights = [self.draw(outputs, int(np.prod(self.nodes[-1].shape))), self.draw(outputs)]
        self.add(Node("dense", (outputs,), weights=weights))

    def head(self, classes: int, softmax: bool = True) -> "Graph":
        self.add(Node("mean", (self.nodes[-1].shape[0], 1, 1)))
        self.dense(classes)
        if softmax:
            self.add(Node("softmax", (classes,)))
        return self


def kws() -> Graph:
    graph = Graph(1, 49, 10)
    graph.conv(64, (10, 4), 2)
    for _ in range(4):
        graph.separable(64)
    return graph.head(12)


def vww() -> Graph:
    graph = Graph(3, 96, 96)
    graph.conv(8, (3, 3), 2)
    graph.separable(16)
    for channels, repeats in (32, 1), (64, 1), (128, 5), (256, 1):
        for stride in [2] + [1] * repeats:
            graph.separable(channels, stride)
    return graph.head(2)


def resnet() -> Graph:
    graph = Graph(3, 32, 32)
    x = graph.conv(16, (3, 3))
    for channels, stride in (16, 1), (32, 2), (64, 2):
        graph.conv(channels, (3, 3), stride)
        y = graph.conv(channels, (3, 3), relu=False)
        if stride > 1:
            x = graph.conv(channels, (1, 1), stride, x=x, norm=False, relu=False)
        x = graph.add(Node("add", y.shape, [x, y], relu=True))
    return graph.head(10)


def plain_cnn() -> Graph:
    graph = Graph(1, 28, 28)
    for channels in 16, 32:
        graph.conv(channels, (3, 3), norm=False)
        graph.max_pool()
    graph.dense(10)
    return graph


def depthwise_cnn() -> Graph:
    graph, pads = Graph(3, 64, 64), (1, 1, 1, 1)
    graph.conv(16, (3, 3), 2, pads=pads)
    graph.separable(32, 1, pads)
    graph.separable(64, 2, pads)
    return graph.head(10, softmax=False)


def as_onnx(graph: Graph, batch: int) -> bytes:
    from onnx import NodeProto, TensorProto, helper, numpy_helper

    nodes: list[NodeProto] = []
    weights: list[TensorProto] = []
    names = {graph.nodes[0]: "x"}

    def add(op: str, inputs: list[str], **attributes: object) -> str:
        nodes.append(helper.make_node(op, inputs, [f"v{len(nodes)}"], **attributes))  # type: ignore
        return f"v{len(nodes) - 1}"

    def constant(values: np.ndarray) -> str:
        weights.append(numpy_helper.from_array(values, f"w{len(weights)}"))
        return weights[-1].name

    for node in graph.nodes[1:]:
        inputs = [names[x] for x in node.inputs] + [constant(w) for w in node.weights]
        if node.kind == "conv":
            groups = node.shape[0] if node.depthwise else 1
            y = add("Conv", inputs, strides=[node.stride] * 2, pads=node.pads, group=groups)
        elif node.kind == "max":
            y = add("MaxPool", inputs, kernel_shape=[2, 2], strides=[2, 2])
        elif node.kind == "dense":
            y = add("Gemm", [add("Flatten", inputs[:1]), *inputs[1:]], transB=1)
        else:
            plain = {"add": "Add", "mean": "GlobalAveragePool", "softmax": "Softmax"}
            y = add(plain[node.kind], inputs)
        names[node] = add("Relu", [y]) if node.relu else y
    nodes[-1].output[0] = "y"

    x, y_info = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, (batch, *graph.nodes[end].shape))
        for name, end in (("x", 0), ("y", -1))
    )
    body = helper.make_graph(nodes, "images", [x], [y_info], weights)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())


class TfLite:
    """A .tflite file of a graph, with its channels last."""

    def __init__(self, graph: Graph, batch: int) -> None:
        from ai_edge_litert import schema_py_generated

        self.schema, self.batch = schema_py_generated, batch
        self.body = self.schema.SubGraphT(tensors=[], operators=[])
        self.model = self.schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[self.body], buffers=[self.schema.BufferT()]
        )
        self.ids = {graph.nodes[0]: self.value(graph.nodes[0].shape)}
        for node in graph.nodes[1:]:
            self.ids[node] = self.convert(node, [self.ids[x] for x in node.inputs])
        self.body.inputs, self.body.outputs = [0], [self.ids[graph.nodes[-1]]]

    def file(self) -> bytes:
        import flatbuffers

        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def value(self, shape: tuple[int, ...]) -> int:
        self.body.tensors.append(self.schema.TensorT(shape=[self.batch, *shape[1:], shape[0]]))
        return len(self.body.tensors) - 1

    def constant(self, values: np.ndarray) -> int:
        kind = getattr(self.schema.TensorType, values.dtype.name.upper())
        buffer = len(self.model.buffers)
        self.model.buffers.append(self.schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
        self.body.tensors.append(self.schema.TensorT(list(values.shape), kind, buffer))
        return len(self.body.tensors) - 1

    def add(
        self, op: str, table: str, inputs: list[int], shape: tuple[int, ...], **options: float
    ) -> int:
        """`table` names the type of the options."""
        code, y = getattr(self.schema.BuiltinOperator, op), self.value(shape)
        self.model.operatorCodes.append(self.schema.OperatorCodeT(code, builtinCode=code))
        kind = getattr(self.schema.BuiltinOptions, f"{table}Options")
        given = getattr(self.schema, f"{table}OptionsT")(**options)
        index = len(self.body.operators)
        self.body.operators.append(self.schema.OperatorT(index, inputs, [y], kind, given))
        return y

    def convert(self, node: Node, inputs: list[int]) -> int:
        shape, before, valid = node.shape, node.inputs[0].shape, self.schema.Padding.VALID
        relu = {"fusedActivationFunction": int(node.relu)}
        if node.kind == "conv":
            weight, bias = node.weights
            padding = self.schema.Padding.SAME
            if node.pads != same_pads(before[1:], weight.shape[2:], node.stride):
                top, left, bottom, right = node.pads
                amounts = np.array([[0, 0], [top, bottom], [left, right], [0, 0]], np.int32)
                padded = before[0], top + before[1] + bottom, left + before[2] + right
                inputs = [self.add("PAD", "Pad", [*inputs, self.constant(amounts)], padded)]
                padding = valid
            axes = (1, 2, 3, 0) if node.depthwise else (0, 2, 3, 1)
            inputs = [*inputs, self.constant(weight.transpose(axes)), self.constant(bias)]
            options = relu | {"padding": padding, "strideW": node.stride, "strideH": node.stride}
            if node.depthwise:
                options["depthMultiplier"] = 1
                return self.add("DEPTHWISE_CONV_2D", "DepthwiseConv2D", inputs, shape, **options)
            return self.add("CONV_2D", "Conv2D", inputs, shape, **options)
        if node.kind in ("max", "mean"):
            height, width = before[1] // shape[1], before[2] // shape[2]
            op = "MAX_POOL_2D" if node.kind == "max" else "AVERAGE_POOL_2D"
            window = {"strideH": height, "strideW": width}
            window |= {"filterHeight": height, "filterWidth": width}
            return self.add(op, "Pool2D", inputs, shape, padding=valid, **window)
        if node.kind == "dense":
            weight, bias = node.weights
            weight = weight.reshape(-1, *before).transpose(0, 2, 3, 1).reshape(weight.shape)
            inputs = [*inputs, self.constant(weight), self.constant(bias)]
            return self.add("FULLY_CONNECTED", "FullyConnected", inputs, shape)
        if node.kind == "add":
            return self.add("ADD", "Add", inputs, shape, **relu)
        return self.add("SOFTMAX", "Softmax", inputs, shape, beta=1)


def xnnpack(table: str, row: str, graph: Graph, x: torch.Tensor) -> str:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=TfLite(graph, len(x)).file(), num_threads=1)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, x.permute(0, 2, 3, 1).contiguous().numpy())
    interpreter.invoke()
    y = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    return line(table, row, "XNNPACK", fastest(interpreter.invoke), y.flatten().tolist())


WORK: dict[tuple[str, int], dict[str, Callable[[], Graph]]] = {
    ("MLPerf Tiny", 1): {"KWS": kws, "VWW": vww, "ResNet": resnet},
    ("32 images", 32): {"Plain CNN": plain_cnn, "Depthwise CNN": depthwise_cnn, "ResNet": resnet},
}


def lines() -> Iterator[str]:
    for (table, batch), networks in WORK.items():
        for row, make in networks.items():
            graph = make()
            x = random_values((batch, *graph.nodes[0].shape), 1000)
            if find_spec("ai_edge_litert") is not None:
                yield xnnpack(table, row, graph, x)
            if has_onnx():
                yield onnx_runtime(table, row, as_onnx(graph, batch), x)


if __name__ == "__main__":
    for each in lines():
        print(each)

"""The same work in PyTorch and ONNX Runtime, as lines for the harness's --peers."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from timing import fastest
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

DATA = Path(__file__).parents[2] / "examples" / "data"
SAMPLES = {
    "One sample": [(8, 12, 8, 1), (4, 32, 32, 3), (26, 20, 10, 1), (16, 64, 64, 4)],
    "One sample, beyond L1": [(10, 200, 70, 3), (64, 128, 128, 10)],
}
TRAINING = {
    (8, 12, 8, 1): 10,
    (4, 32, 32, 3): 10,
    (26, 20, 10, 1): 32,
    (16, 64, 64, 4): 256,
    (10, 200, 70, 3): 256,
    (784, 256, 128, 10): 128,
}

Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def random_values(shape: Iterable[int], seed: int, scale: float = 1) -> torch.Tensor:
    """harness::random_values."""

    def split_mix(start: np.ndarray, steps: np.ndarray) -> np.ndarray:
        x = start + steps * np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            x = (x ^ (x >> np.uint64(shift))) * np.uint64(factor)
        return x

    sizes = tuple(shape)
    key = split_mix(np.array([seed], np.uint64), np.ones(1, np.uint64))
    bits = split_mix(key, np.arange(1, np.prod(sizes) + 1, dtype=np.uint64))
    return torch.tensor((bits.view(np.int64) >> 11) * (scale / 2**52)).float().reshape(sizes)


def line(table: str, row: str, name: str, nanoseconds: float, outputs: Iterable[float] = ()) -> str:
    return "\t".join([table, row, name, " ".join(map(str, [nanoseconds, *outputs]))])


def dense(sizes: tuple[int, ...]) -> nn.Module:
    layers: list[nn.Module] = []
    for index, (inputs, outputs) in enumerate(pairwise(sizes)):
        linear = nn.Linear(inputs, outputs)
        linear.weight.data = random_values((outputs, inputs), index, inputs**-0.5)
        linear.bias.data = random_values((outputs,), 3 + index, 0.1)
        layers += [linear, nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


def convolutional() -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in (1, 16), (16, 32):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True), nn.MaxPool2d(2)]
    model = nn.Sequential(*layers, nn.Flatten(), nn.Linear(1568, 10))
    for index, parameter in enumerate(model.parameters()):
        parameter.data = random_values(parameter.shape, index, 0.1)
    return model


def stepper(
    model: nn.Module, loss_of: Loss, weight_decay: float = 0
) -> Callable[[torch.Tensor, torch.Tensor], float]:
    adam = torch.optim.Adam(model.parameters(), weight_decay=weight_decay, fused=True)

    def step(x: torch.Tensor, y: torch.Tensor) -> float:
        adam.zero_grad()
        loss = loss_of(model(x), y)
        loss.backward()
        adam.step()
        return float(loss.item())

    return step


def encoder() -> nn.Sequential:
    model = nn.Sequential(
        *(nn.TransformerEncoderLayer(32, 4, 128, dropout=0, batch_first=True) for _ in range(2))
    )
    drawn = (parameter for name, parameter in model.named_parameters() if "norm" not in name)
    for index, parameter in enumerate(drawn):
        parameter.data = random_values(parameter.shape, 10 + index, 0.2)
    return model


def fused_encoder(model: nn.Sequential, x: torch.Tensor) -> bytes:
    """`encoder()` in ONNX Runtime's own fused operators, which no export reaches by itself."""
    from onnx import NodeProto, TensorProto, helper, numpy_helper

    nodes: list[NodeProto] = []

    def add(op: str, *inputs: str, **attributes: str | float) -> str:
        nodes.append(helper.make_node(op, inputs, [f"v{len(nodes)}"], **attributes))
        return f"v{len(nodes) - 1}"

    def add_and_norm(residual: str, value: str, layer: str, norm: str) -> str:
        product = add("MatMul", value, f"{layer}.weight")
        tensors = f"{norm}.weight", f"{norm}.bias", f"{layer}.bias"
        return add("SkipLayerNormalization", product, residual, *tensors, domain=own, epsilon=1e-5)

    own, h = "com.microsoft", "x"
    for i in range(len(model)):
        projection = f"{i}.self_attn.in_proj_weight", f"{i}.self_attn.in_proj_bias"
        mixed = add("Attention", h, *projection, domain=own, num_heads=4)
        h = add_and_norm(h, mixed, f"{i}.self_attn.out_proj", f"{i}.norm1")
        hidden = add("Add", add("MatMul", h, f"{i}.linear1.weight"), f"{i}.linear1.bias")
        h = add_and_norm(h, add("Relu", hidden), f"{i}.linear2", f"{i}.norm2")
    nodes[-1].output[0] = "y"

    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, x.shape)] for name in "xy"]
    weights = [numpy_helper.from_array(t.numpy().T, key) for key, t in model.state_dict().items()]
    graph = helper.make_graph(nodes, "encoder", ends[0], ends[1], weights)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(own, 1)]
    return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())


def has_onnx() -> bool:
    return find_spec("onnxruntime") is not None and find_spec("onnx") is not None


def onnx_runtime(table: str, row: str, graph: bytes, x: torch.Tensor) -> str:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    # Bound buffers spare it a copy and an allocation in each call.
    y = session.run(None, {"x": x.numpy()})[0]
    binding = session.io_binding()
    binding.bind_cpu_input("x", x.numpy())
    binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
    nanoseconds = fastest(lambda: session.run_with_iobinding(binding))
    return line(table, row, "ONNX Runtime", nanoseconds, y.flatten().tolist())


def inference(table: str, row: str, model: nn.Module, x: torch.Tensor) -> Iterator[str]:
    model.eval()
    with torch.inference_mode():
        yield line(table, row, "PyTorch", fastest(lambda: model(x)), model(x).flatten().tolist())
    if not has_onnx():
        return
    exported = io.BytesIO()
    torch.onnx.export(model, (x,), exported, input_names=["x"], output_names=["y"], dynamo=False)
    yield onnx_runtime(table, row, exported.getvalue(), x)


def training(
    table: str, row: str, model: nn.Module, loss: Loss, batch: tuple[torch.Tensor, ...], checks: int
) -> str:
    step = stepper(model, loss)
    losses = [step(*batch) for _ in range(checks)]
    return line(table, row, "PyTorch", fastest(lambda: step(*batch)), losses)


def transformer() -> Iterator[str]:
    x, y = random_values((32, 16, 32), 6), random_values((32, 16, 32), 7)
    yield from inference("Transformer", "One sample", encoder(), x[:1])
    if has_onnx():
        yield onnx_runtime("Transformer", "One sample", fused_encoder(encoder(), x[:1]), x[:1])
    for backend in SDPBackend.FLASH_ATTENTION, SDPBackend.MATH:
        with sdpa_kernel(backend):
            row = "Training step, batch 32"
            yield training("Transformer", row, encoder(), functional.mse_loss, (x, y), 3)


def pima_run() -> None:
    data = torch.tensor(np.loadtxt(DATA / "pima.csv", delimiter=",")).float()
    model = nn.Sequential(dense((8, 12, 8, 1)), nn.Sigmoid())
    step = stepper(model, functional.binary_cross_entropy)
    batches = [(rows[:, :8].contiguous(), rows[:, 8:].contiguous()) for rows in data.split(10)]
    for _ in range(100):
        for x, y in batches:
            step(x, y)


def tabular_run() -> None:
    data = torch.tensor(np.loadtxt(DATA / "binary.csv", delimiter=",", skiprows=1)).float()
    x, y = data[:, :10].contiguous(), data[:, 10].long()
    layers: list[nn.Module] = [nn.BatchNorm1d(10)]
    for inputs, outputs in (10, 200), (200, 70):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(0.3), nn.BatchNorm1d(outputs)]
    model = nn.Sequential(*layers, nn.Linear(70, 2))
    step = stepper(model, functional.cross_entropy, weight_decay=0.001)
    for _ in range(100):
        model.train()
        for rows in torch.randperm(800).split(256):
            step(x[rows], y[rows])
        model.eval()
        with torch.inference_mode():
            functional.cross_entropy(model(x[800:]), y[800:]).item()


def lines() -> Iterator[str]:
    warnings.simplefilter("ignore", DeprecationWarning)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for table, shapes in SAMPLES.items():
        for sizes in shapes:
            name = "-".join(map(str, sizes))
            yield from inference(table, name, dense(sizes), random_values((1, sizes[0]), 6))
    for sizes, rows in TRAINING.items():
        name = f"{'-'.join(map(str, sizes))}, batch {rows}"
        x, y = random_values((rows, sizes[0]), 6), random_values((rows, sizes[-1]), 7)
        yield training("Training step", name, dense(sizes), functional.mse_loss, (x, y), 5)
        if rows >= 128:
            yield from inference("Batch inference", name, dense(sizes), x)

    for sizes, rows in ((784, 256, 128, 10), 1000), ((512, 1024, 1024, 10), 4):
        name = f"{'-'.join(map(str, sizes))}, batch {rows}"
        yield from inference("Rows", name, dense(sizes), random_values((rows, sizes[0]), 6))

    images = random_values((64, 1, 28, 28), 6)
    yield from inference("Convolution", "One image", convolutional(), images[:1])
    for order in torch.contiguous_format, torch.channels_last:
        model = convolutional().to(memory_format=order)
        batch = images.contiguous(memory_format=order), torch.arange(64) % 10
        yield training(
            "Convolution", "Training step, batch 64", model, functional.cross_entropy, batch, 2
        )

    yield from transformer()
    yield line("Whole runs", "pima", "PyTorch", fastest(pima_run, 3))
    yield line("Whole runs", "tabular binary", "PyTorch", fastest(tabular_run, 2))


if __name__ == "__main__":
    print(*lines(), sep="\n")

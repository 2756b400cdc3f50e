"""Imports mutants of ONNX and TFLite files, most of which still parse, to try all that follows.

It is a finding if the importer ends with anything but 0 or 1, or takes over 5 s. A sample of what
it accepts must also compile, and agree with ONNX Runtime if that takes it too. For a long run,
build the importer with -fsanitize=address,undefined -fno-sanitize-recover=all and
-DTAUTNN_IMPORT_NO_MEMORY_CAP. A mutant follows from its seed and the files.
"""

import argparse
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, MutableSequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from random import Random

import numpy as np
import onnx
from onnx import AttributeProto, GraphProto, helper, numpy_helper
from onnx_runner import ROOT, Failure, Network, Problem, Refusal, Tools, onnx_runtime

SMALL = [-3, -2, -1, 0, 0, 1, 1, 2, 2, 3, 4, 5, 7]
HUGE = [1000, 2**16, 2**24, 2**31 - 1, 2**31, 2**32, 2**62, 2**63 - 1, -(2**31), -(2**63)]
REALS = [0.0, -0.0, 0.5, 1.0, -1.0, 2.0, 3.0, 1e-30, 1e30, np.inf, -np.inf, np.nan]
WORDS = "SAME_UPPER SAME_LOWER VALID reflect edge wrap linear nearest cubic ceil floor asymmetric"
WORDS += " align_corners reverse bidirectional tanh Relu add"
NAMES = ["", "class", "x", "h", "model", "forward", "Input", "tautnn", "std", "relu", "Linear", "0"]
NAMES += [
    "NAN",
    "__LINE__",
    "a.b",
    "/a/a/Gemm",
    "a\n#error",
    "*/",
    "a\\",
    '"',
    "\0",
    "é",
    "n" * 9000,
]

Mutation = Callable[[Random, GraphProto], None]


def integer(random: Random) -> int:
    return random.choice(SMALL if random.random() < 0.8 else HUGE)


def edit(random: Random, items: MutableSequence, new: object) -> None:
    """Mostly replaces an item, and otherwise drops, adds or shuffles some."""
    choice = random.randrange(8)
    if choice == 0 or not items:
        items.append(new)
    elif choice == 1:
        del items[random.randrange(len(items))]
    elif choice == 2:
        items[:] = random.sample(list(items), len(items))
    else:
        items[random.randrange(len(items))] = new


def constant(random: Random, graph: GraphProto) -> onnx.TensorProto:
    held = [a.t for node in graph.node for a in node.attribute if a.type == AttributeProto.TENSOR]
    return random.choice([*graph.initializer, *held])


def schema_attributes(node: onnx.NodeProto) -> list[tuple[str, int]]:
    if not onnx.defs.has(node.op_type, node.domain):
        return []
    known = onnx.defs.get_schema(node.op_type, node.domain).attributes
    return sorted((name, int(each.type)) for name, each in known.items())


def change_attribute(random: Random, graph: GraphProto) -> None:
    node = random.choice([node for node in graph.node if schema_attributes(node)])
    name, kind = random.choice(schema_attributes(node))
    found = [each for each in node.attribute if each.name == name]
    if found and random.random() < 0.15:
        node.attribute.remove(found[0])
        return
    attribute = found[0] if found else node.attribute.add(name=name, type=kind)
    if random.random() < 0.05:
        attribute.type = random.randrange(11)
    word = random.choice(WORDS.split()).encode()
    match attribute.type:
        case AttributeProto.INT:
            attribute.i = integer(random)
        case AttributeProto.FLOAT:
            attribute.f = random.choice(REALS)
        case AttributeProto.STRING:
            attribute.s = word
        case AttributeProto.INTS:
            for _ in range(1 if found else random.choice([1, 2, 4])):
                edit(random, attribute.ints, integer(random))
        case AttributeProto.FLOATS:
            edit(random, attribute.floats, random.choice(REALS))
        case AttributeProto.STRINGS:
            edit(random, attribute.strings, word)


def change_values(random: Random, graph: GraphProto) -> None:
    tensor = constant(random, graph)
    old = numpy_helper.to_array(tensor)
    values = old.ravel().tolist()
    edit(random, values, random.choice(REALS) if old.dtype.kind == "f" else integer(random))
    new = np.array(values).astype(old.dtype).reshape(old.shape if len(values) == old.size else -1)
    tensor.CopyFrom(numpy_helper.from_array(new, tensor.name))


def resize_constant(random: Random, graph: GraphProto) -> None:
    """Half of the time, its data keeps the old size."""
    tensor = constant(random, graph)
    old = numpy_helper.to_array(tensor)
    edit(random, tensor.dims, integer(random))
    if random.random() < 0.5 and all(0 <= size < 1000 for size in tensor.dims):
        tensor.CopyFrom(numpy_helper.from_array(np.resize(old, list(tensor.dims)), tensor.name))


def resize_input(random: Random, graph: GraphProto) -> None:
    dims = random.choice(graph.input).type.tensor_type.shape.dim
    sizes = [each.dim_param or each.dim_value for each in dims]
    edit(
        random, sizes, random.choice(["free", "time"]) if random.random() < 0.3 else integer(random)
    )
    del dims[:]
    for size in sizes:
        dims.add(**{"dim_param" if isinstance(size, str) else "dim_value": size})


def change_type(random: Random, graph: GraphProto) -> None:
    if random.random() < 0.5:
        constant(random, graph).data_type = random.randrange(25)
    else:
        random.choice(graph.input).type.tensor_type.elem_type = random.randrange(25)


def value_names(graph: GraphProto) -> list[str]:
    given = [each.name for each in (*graph.input, *graph.initializer)]
    return given + [name for node in graph.node for name in node.output]


def rewire(random: Random, graph: GraphProto) -> None:
    node = random.choice(graph.node)
    ends = node.input if random.random() < 0.85 else node.output
    edit(random, ends, random.choice(["", "missing", *value_names(graph)]))


def add_output(random: Random, graph: GraphProto) -> None:
    """A value inside a pattern then has a second reader."""
    graph.output.add(name=random.choice(value_names(graph)))


def change_operator(random: Random, graph: GraphProto) -> None:
    node = random.choice(graph.node)
    schemas = onnx.defs.get_all_schemas()
    fitting = [s.name for s in schemas if s.min_input <= len(node.input) <= s.max_input]
    node.op_type = random.choice(sorted(fitting))
    if random.random() < 0.8:
        del node.attribute[:]


def bypass_node(random: Random, graph: GraphProto) -> None:
    node = random.choice(graph.node)
    node.CopyFrom(helper.make_node("Identity", node.input[:1], node.output[:1]))


def rename(random: Random, graph: GraphProto) -> None:
    old, new = random.choice(value_names(graph)), random.choice(NAMES)
    for each in (*graph.input, *graph.output, *graph.initializer):
        each.name = new if each.name == old else each.name
    for node in graph.node:
        if old in (*node.input, *node.output):
            node.name = random.choice([new, f"/{new}/{node.op_type}"])
            for entry in node.metadata_props:
                entry.value = random.choice([new, repr(["", new, new])])
        for ends in (node.input, node.output):
            ends[:] = [new if name == old else name for name in ends]


MUTATIONS: list[Mutation] = [change_attribute] * 4 + [change_values, resize_input, rewire] * 2
MUTATIONS += [resize_constant, change_type, add_output, change_operator, bypass_node, rename]


def mutant(groups: list[list[Path]], seed: int) -> onnx.ModelProto:
    random = Random(seed)
    model = onnx.load(random.choice(random.choice(groups)))
    graph = model.graph
    if len(graph.node) == 1:  # One of ONNX's cases, whose other operands we take only as constants.
        for index, each in list(enumerate(graph.input))[1:]:
            shape = [size.dim_value for size in each.type.tensor_type.shape.dim]
            if each.type.tensor_type.elem_type in (onnx.TensorProto.FLOAT, onnx.TensorProto.INT64):
                kind = helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
                values = np.random.default_rng(index).uniform(0, 3, shape).astype(kind)
                graph.initializer.append(numpy_helper.from_array(values, each.name))
    if random.random() < 0.05:
        model.opset_import[0].version = random.randrange(26)
    left = random.choice([1, 1, 1, 2, 2, 4])
    for mutation in random.choices(MUTATIONS, k=20):
        try:
            if left > 0:
                mutation(random, graph)
                left -= 1
        except (IndexError, KeyError, OverflowError, TypeError, ValueError):
            pass  # The graph has no such part, or an earlier mutation broke it.
    return model


def tflite_mutant(files: list[Path], seed: int) -> bytes:
    """Mostly changes small words, which are the sizes, indices and options, and a few offsets."""
    random = Random(seed)
    data = bytearray(random.choice(files).read_bytes())
    words = np.frombuffer(data, "<i4", len(data) // 4)
    small = np.flatnonzero((words >= -1) & (words < 120))
    for _ in range(random.choice([1, 1, 2, 4])):
        choice, place = random.random(), int(random.choice(small))
        if choice < 0.6:
            words[place] = np.int64(integer(random)).astype("<i4")
        elif choice < 0.7:
            words[place] = random.randrange(162)  # Every operator's code.
        elif choice < 0.8:
            words.view("<f4")[random.randrange(len(words))] = random.choice(REALS)
        else:
            data[random.randrange(len(data))] = random.choice(SMALL) % 256
    return bytes(data)


def reference(file: Path, timed: bool) -> tuple[list[np.ndarray], list[np.ndarray]] | None:
    """Inputs and ONNX Runtime's outputs, if it takes the file."""
    try:
        session = onnx_runtime(str(file), optimize=False)
        problem = Problem.draw(onnx.load(file), [], timed)
        return problem.live, problem.solve(session)
    except Exception:  # Its errors have no base class of their own.
        return None


def compare(network: Network, file: Path) -> bool:
    """Whether there was anything to compare with."""
    if network.program is None:
        raise Failure(f"it does not compile: {network.compile_error}")
    if file.suffix != ".onnx":
        return False
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as apart:
        try:
            known = apart.submit(reference, file, network.timed).result()
        except BrokenProcessPool:  # A mutant may crash ONNX Runtime too.
            return False
    # Runtimes differ in how they pass on NaN, and in where huge values overflow or cancel.
    if known is None or not all(y.dtype.kind in "fiub" and np.all(abs(y) < 1e6) for y in known[1]):
        return False
    error = network.error(network.run(known[0]), known[1])
    if error > 1e-3:
        raise Failure(f"it differs from ONNX Runtime by {error:.2g}")
    return True


def fuzz(tools: Tools, arguments: argparse.Namespace) -> int:
    suffix = f".{arguments.format}"
    groups = [sorted(folder.rglob(f"*{suffix}")) for folder in arguments.folders]
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    findings = []

    def note(header: Path, failure: Failure) -> None:
        arguments.findings.mkdir(parents=True, exist_ok=True)
        findings.append(shutil.copy(header.with_suffix(suffix), arguments.findings))
        print(f"{findings[-1]}: {str(failure)[:1500]}", flush=True)

    def attempt(seed: int) -> Network | None:
        file = tools.header(str(seed)).with_suffix(suffix)
        if suffix == ".onnx":
            file.write_bytes(mutant(groups, seed).SerializeToString())
        else:
            file.write_bytes(tflite_mutant(groups[seed % len(groups)], seed))
        try:
            return tools.import_file(file, str(seed), ["--class-only"], seconds=5)
        except Refusal:
            file.unlink()
        except Failure as failure:
            note(tools.header(str(seed)), failure)
        return None

    with ThreadPoolExecutor(tools.jobs) as pool:
        accepted = [network for network in pool.map(attempt, seeds) if network]
    sample = accepted[: arguments.sample]
    tools.compile_quickly(sample)
    compared = 0
    for network in sample:
        try:
            compared += compare(network, network.header.with_suffix(suffix))
        except Failure as failure:
            note(network.header, failure)
    print(f"Of {len(seeds)} mutants, {len(accepted)} were accepted, {len(sample)} compiled", end="")
    print(f" and {compared} agree with ONNX Runtime. There are {len(findings)} findings.")
    return len(findings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    own = [ROOT / "tests" / "importer" / "models"]
    parser.add_argument("folders", nargs="*", type=Path, default=own, help="each is as likely")
    parser.add_argument("--format", choices=["onnx", "tflite"], default="onnx")
    parser.add_argument("--seed", type=int, default=0, help="of the first mutant")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--sample", type=int, default=20, help="how many to compile")
    parser.add_argument("--findings", type=Path, default=Path("fuzz-results"), help="a folder")
    Tools.add_options(parser)
    arguments = parser.parse_args()
    # The sanitizers would end with 1, which means a refusal.
    os.environ.update(
        ASAN_OPTIONS="exitcode=70:hard_rss_limit_mb=4000", UBSAN_OPTIONS="exitcode=70"
    )
    np.seterr(all="ignore")
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(fuzz(Tools.of(arguments, temporary), arguments) > 0)


if __name__ == "__main__":
    main()

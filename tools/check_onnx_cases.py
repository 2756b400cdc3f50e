"""Runs ONNX's own test cases through the importer. Each passes, is refused, or is wrong.

A case gives all operands as inputs, but weights, shapes and axes must be constants. So integer
inputs become initializers, and if that is refused, so do all inputs but the first. Cases
of opsets before 7 first go through ONNX's version converter.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper, version_converter
from onnx_runner import Failure, Network, Refusal, Tools, graph_inputs

DEBIAN_CASES = Path("/usr/share/libonnx-testdata/data")
VERDICTS = ("passed", "refused", "WRONG")


@dataclass
class Case:
    folder: Path
    model: onnx.ModelProto
    verdict: str = "passed"
    reason: str = ""
    network: Network | None = None
    live: list[np.ndarray] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"

    @property
    def operator(self) -> str:
        kinds = {node.op_type for node in self.model.graph.node} - {"Constant"}
        return str(kinds.pop()) if len(kinds) == 1 else "(several)" if kinds else "Constant"

    def has_only_tensors(self) -> bool:
        graph = self.model.graph
        return all(each.type.HasField("tensor_type") for each in (*graph.input, *graph.output))

    def tensors(self, kind: str, declared: Sequence[onnx.ValueInfoProto]) -> list[TensorProto]:
        folder = self.folder / "test_data_set_0"
        tensors = [onnx.load_tensor(folder / f"{kind}_{i}.pb") for i in range(len(declared))]
        for tensor, each in zip(tensors, declared, strict=True):
            if each.type.tensor_type.elem_type == TensorProto.BFLOAT16:  # Stored as UINT16 in 1.12.
                tensor.data_type = TensorProto.BFLOAT16
        return tensors


def read_case(file: Path) -> Case:
    model = onnx.load(file)
    if any(each.domain == "" and each.version < 7 for each in model.opset_import):
        with suppress(RuntimeError, version_converter.ConvertError):
            model = version_converter.convert_version(model, 7)
    return Case(file.parent, model)


def variants(case: Case) -> Iterator[tuple[onnx.ModelProto, list[np.ndarray]]]:
    """Models in which ever fewer inputs are live, each with the values of those."""
    if not case.has_only_tensors():
        yield case.model, []
        return
    tensors = case.tensors("input", graph_inputs(case.model))
    arrays = [numpy_helper.to_array(tensor) for tensor in tensors]
    first = list(range(len(arrays)))[:1]
    real = [index for index, x in enumerate(arrays) if x.dtype.kind not in "iu"]
    for live in [real, first] if real and real != first else [first]:
        model = onnx.ModelProto()
        model.CopyFrom(case.model)
        for index, each in enumerate(graph_inputs(model)):
            if index in live:
                del each.type.tensor_type.shape.dim[:]
                for size in arrays[index].shape:
                    each.type.tensor_type.shape.dim.add(dim_value=size)
            else:
                tensors[index].name = each.name
                model.graph.initializer.append(tensors[index])
        yield model, [arrays[index] for index in live]


def shorten(refusal: str, file: Path) -> str:
    """Its last reason, without the names that differ from case to case."""
    reason = refusal.splitlines()[-1].split(f"{file}: ")[-1].strip()
    return re.sub(r'^(\w+)( that gives)? "[^"]*":', r"\1:", reason)


def import_case(tools: Tools, case: Case) -> None:
    file = tools.header(case.name).with_suffix(".onnx")
    for model, live in variants(case):
        case.live = live
        file.write_bytes(model.SerializeToString())
        try:
            case.network = tools.import_file(file, case.name, ["--class-only"], seconds=20)
            case.verdict, case.reason = "passed", ""
            return
        except Refusal as reason:
            case.verdict, case.reason = "refused", shorten(str(reason), file)
        except Failure as reason:
            case.verdict, case.reason = "WRONG", str(reason)
            return


def check(case: Case, network: Network) -> None:
    if not case.has_only_tensors():
        raise Failure("it was imported, but not all its inputs and outputs are tensors")
    tensors = case.tensors("output", case.model.graph.output)
    expected = [numpy_helper.to_array(tensor) for tensor in tensors]
    for index, (ours, theirs) in enumerate(network.pair_up(network.run(case.live), expected)):
        if theirs.dtype.kind in "OSU":
            raise Failure(f"it was imported, but output {index} is text")
        tolerance = 0 if theirs.dtype.kind in "iub" else 1e-4 if theirs.itemsize > 2 else 1e-3
        close = np.isclose(ours, theirs.astype(np.float32), tolerance, tolerance / 10, True)
        if not close.all():
            at = close.argmin()
            raise Failure(f"output {index} has {ours[at]} at {at}, not {theirs[at]}")


def print_table(cases: list[Case]) -> None:
    by_operator = defaultdict(list)
    for case in cases:
        by_operator[case.operator].append(case)
    print(f"{'Operator':28}", *(f"{verdict:>8}" for verdict in VERDICTS))
    for operator, own in sorted(by_operator.items()):
        verdicts = Counter(case.verdict for case in own)
        print(f"{operator:28}", *(f"{verdicts[verdict]:8}" for verdict in VERDICTS))
        reasons = Counter(case.reason for case in own if case.verdict == "refused")
        for reason, count in reasons.most_common():
            print(f"    {count} x {reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a part of the cases' names (regex)")
    parser.add_argument("--cases", type=Path, default=DEBIAN_CASES, help="a folder, of any depth")
    parser.add_argument("--brief", action="store_true", help="leave out the table of operators")
    parser.add_argument("--at-least", type=int, default=1, help="fail if fewer cases pass")
    Tools.add_options(parser)
    arguments = parser.parse_args()
    np.seterr(over="ignore")  # Some cases hold doubles that no float can.
    files = sorted(arguments.cases.rglob("model.onnx"))
    cases = [read_case(file) for file in files]
    cases = [case for case in cases if re.search(arguments.pattern, case.name)]

    with tempfile.TemporaryDirectory() as temporary:
        tools = Tools.of(arguments, temporary)
        for case in cases:
            import_case(tools, case)
        tools.compile_quickly([case.network for case in cases if case.network])
        for case in cases:
            try:
                if case.network:
                    check(case, case.network)
            except Failure as reason:
                case.verdict, case.reason = "WRONG", str(reason)

    if not arguments.brief:
        print_table(cases)
    for case in cases:
        if case.verdict == "WRONG":
            print(f"WRONG: {case.name}: {case.reason}")
    passed, refused, wrong = (sum(case.verdict == each for case in cases) for each in VERDICTS)
    print(f"Of {len(cases)} cases, {passed} pass, {refused} are refused and {wrong} are wrong.")
    sys.exit(wrong > 0 or passed < arguments.at_least)


if __name__ == "__main__":
    main()

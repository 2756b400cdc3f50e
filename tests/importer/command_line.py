"""Tests of tautnn-import on files that are wrong or hostile.

Usage: command_line.py IMPORTER [UNITTEST_ARGUMENT...]
"""

import ctypes
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
from onnx_runner import Problem, Tools, onnx_runtime  # noqa: E402

MODELS = Path(__file__).resolve().parent / "models"
HEADERS = Path(__file__).resolve().parents[2] / "include"
SCHEMA = HEADERS.parent / "tools/importer/tflite/schema.fbs"
IMPORTER = str(Path(sys.argv.pop(1)).resolve())


def model_of(body: str, inputs: str = "float[1,2] x", opset: int = 17) -> onnx.ModelProto:
    """A model in ONNX's text syntax, with the output y and the 2 x 2 weight w."""
    head = f'<ir_version: 8, opset_import: ["": {opset}]>'
    model = parser.parse_model(f"{head} g ({inputs}) => (float[?,?] y) {{ {body} }}")
    model.graph.initializer.append(numpy_helper.from_array(np.float32([[1, 2], [3, 4]]), "w"))
    return model


def with_external_weight(**entries: str) -> onnx.ModelProto:
    model = model_of("y = MatMul(x, w)")
    weight = model.graph.initializer[0]
    weight.ClearField("raw_data")
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in entries.items():
        weight.external_data.add(key=key, value=value)
    return model


def int8s(*shape: int, data: list[int] | None = None, scale: float = 0.5) -> dict:
    """A TFLite tensor whose zero point is 3."""
    tensor = {"shape": shape, "type": 9, "scaling": {"scales": [scale], "zero_points": [3]}}
    return tensor if data is None else tensor | {"data": np.int8(data)}


def int32s(*data: int) -> dict:
    return {"shape": [len(data)], "type": 2, "data": np.int32(data)}


def tflite_of(tensors: dict[str, dict], *graphs: list[tuple]) -> bytes:
    """Each graph is a list of ("CODE inputs > outputs"[, type of options, options]), and has all
    tensors. The first one's inputs have names that start with x, and its outputs with y."""
    names, kinds, stored = list(tensors), [], []
    buffers: list[dict] = [{}]
    for name, tensor in tensors.items():
        stored.append({key: tensor[key] for key in tensor if key != "data"} | {"name": name})
        if "data" in tensor:
            stored[-1]["buffer"] = len(buffers)
            buffers.append({"data": list(tensor["data"].tobytes())})

    def operator(line: str, options_type: str = "NONE", options: dict | None = None) -> dict:
        (code, *inputs), outputs = (side.split() for side in line.split(">"))
        code, _, custom_name = code.partition(":")
        kinds.append({"code": code, "custom_name": custom_name})
        return {
            "kind": len(kinds) - 1,
            "inputs": [names.index(name) for name in inputs],
            "outputs": [names.index(name) for name in outputs],
        } | ({"options_type": options_type, "options": options} if options else {})

    bodies: list[dict] = [
        {"tensors": stored, "operators": [operator(*each) for each in graph]} for graph in graphs
    ]
    for role, letter in (("inputs", "x"), ("outputs", "y")):
        bodies[0][role] = [index for index, name in enumerate(names) if name[0] == letter]
    with tempfile.TemporaryDirectory() as folder:
        model = {"version": 3, "kinds": kinds, "graphs": bodies, "buffers": buffers}
        Path(folder, "m.json").write_text(json.dumps(model))
        subprocess.run(["flatc", "--binary", SCHEMA, "m.json"], cwd=folder, check=True)
        return Path(folder, "m.bin").read_bytes()


def with_variables(assign_b: str = "ASSIGN_VARIABLE b x >", **changes: dict) -> bytes:
    """y is the last three inputs, and then the input before x again, from a second variable."""
    tensors = {"a": {"type": 13}, "b": {"type": 13}, "x": int8s(1, 1), "y": int8s(1, 4)}
    tensors |= {"a0": int8s(1, 2, data=[-7, 100]), "b0": int8s(1, 1, data=[-128])}
    tensors |= {"past": int8s(1, 2), "kept": int8s(1, 2), "last": int8s(1, 1), "again": int8s(1, 1)}
    tensors |= {"begin": int32s(0, 1), "size": int32s(1, 2)}
    handles = [(f"VAR_HANDLE > {name}", "Handle", {"name": name}) for name in "ab"]
    main = [
        ("CALL_ONCE >", "Once", {"graph": 1}),
        *handles,
        ("READ_VARIABLE a > past",),
        ("READ_VARIABLE b > last",),
        (assign_b,),
        ("READ_VARIABLE b > again",),
        ("CONCATENATION past again last > y", "Join", {"axis": 1}),
        ("SLICE y begin size > kept",),
        ("ASSIGN_VARIABLE a kept >",),
    ]
    setup = [*handles, ("ASSIGN_VARIABLE a a0 >",), ("ASSIGN_VARIABLE b b0 >",)]
    return tflite_of(tensors | changes, main, setup)


class CommandLine(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.source, self.out = self.folder / "source", self.folder / "out"
        self.source.mkdir()
        self.out.mkdir()

    def written(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.out.iterdir()}

    def run_on(self, model: onnx.ModelProto | bytes, *options: str) -> tuple[int, str]:
        data = model if isinstance(model, bytes) else model.SerializeToString()
        (self.source / "m.onnx").write_bytes(data)
        command = [IMPORTER, "source/m.onnx", "-o", "out/net.hpp", *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=60)
        self.printed = done.stdout.decode(errors="replace")
        return done.returncode, done.stderr.decode(errors="replace")

    def accepts(self, model: onnx.ModelProto | bytes, *options: str) -> None:
        status, errors = self.run_on(model, "--class-only", *options)
        self.assertEqual(status, 0, errors)

    def refuses(self, model: onnx.ModelProto | bytes, *words: str, options: str = "") -> str:
        """Checks that the refusal has these words, and leaves the output's folder as it was."""
        before = self.written()
        status, errors = self.run_on(model, *options.split())
        self.assertEqual(status, 1, errors)
        self.assertTrue(errors.strip())
        for word in words:
            self.assertIn(word, errors)
        self.assertEqual(self.written(), before)
        return errors

    def check_results(self, *cases: tuple[onnx.ModelProto, str]) -> None:
        """Compares each model, imported with its options, with ONNX Runtime."""
        tools = Tools(IMPORTER, "g++", 1, self.out)
        networks = []
        for index, (model, options) in enumerate(cases):
            onnx.save(model, file := self.source / f"{index}.onnx")
            networks.append(tools.import_file(file, str(index), [*options.split(), "--class-only"]))
        tools.compile_quickly(networks)
        for network, (model, options) in zip(networks, cases, strict=True):
            problem = Problem.draw(model, options.split(), network.timed)
            expected = problem.solve(onnx_runtime(model.SerializeToString()))
            self.assertLess(network.error(network.run(problem.live), expected), 1e-5)

    def c_functions(self, model: bytes, *options: str) -> ctypes.CDLL:
        self.assertEqual(self.run_on(model, "--c-api", "--target", "cortex_m4", *options), (0, ""))
        flags = "-std=c++20 -shared -fPIC -DTAUTNN_NO_SIMD -DTAUTNN_NO_FORCED_INLINING -o net.so"
        flags += " -fno-gnu-unique"  # Or all the loaded libraries would share one's weights.
        subprocess.run(["g++", *flags.split(), f"-I{HEADERS}", "net.cpp"], cwd=self.out, check=True)
        return ctypes.CDLL(str(self.out / "net.so"))

    def test_lists_all_unsupported_nodes_at_once(self) -> None:
        body = (
            "[first] a = Det(x) [fine] b = Relu(x) [second] c = NonZero(b) [third] y = Made(a, c)"
        )
        errors = self.refuses(model_of(body), "first", "Det", "second", "NonZero", "third", "Made")
        self.assertNotIn("fine", errors)

    def test_refuses_an_attribute_that_it_would_ignore(self) -> None:
        self.refuses(model_of("y = Relu<slope = 0.5>(x)"), "slope")

    def test_refuses_an_unknown_opset(self) -> None:
        self.refuses(model_of("y = Relu(x)", opset=99), "99")

    def test_replaces_files_only_when_forced_and_successful(self) -> None:
        good = model_of("y = MatMul(x, w)")
        for name in ("net.hpp", "net.safetensors", "net_weights.hpp"):
            (self.out / name).write_text("mine")
        self.refuses(good, "--force")
        self.refuses(model_of("y = Det(x)"), options="--force")
        self.refuses(good, options=f"--force --compiler {shutil.which('false')}")
        self.refuses(good, options="--force --compiler no-such-compiler")
        self.accepts(good, "--force")
        self.assertIn(b"Network", self.written()["net.hpp"])

    def test_keeps_each_file_that_is_not_as_an_import_left_it(self) -> None:
        good = model_of("y = MatMul(x, w)")
        self.accepts(good)
        self.accepts(good)
        for name, data in self.written().items():
            with self.subTest(name):
                (self.out / name).write_bytes(data + b"// mine" if ".hpp" in name else b"mine")
                self.refuses(good, name, "--force", options="--class-only")
                self.refuses(model_of("y = Det(x)"), "Det")
                (self.out / name).write_bytes(data)
        self.refuses(good, ".d", options="--class-only --depfile source/m.onnx")

    def test_refuses_what_runtimes_compute_in_different_ways(self) -> None:
        pool = 'MaxPool<kernel_shape = [2], strides = [2], auto_pad = "VALID", ceil_mode = 1>(x)'
        scales = "s = Constant<value_floats = [1.0, 1.0, 1.1]>()"
        for body in (f"y = {pool}", f'{scales} y = Resize<mode = "linear">(x, , s)'):
            with self.subTest(body):
                self.refuses(model_of(body, "float[1,1,5] x"), "runtimes differ")
        norm = "v = Constant<value_floats = [1.0, 2.0]>()"
        norm += " y, a, b, c, d = BatchNormalization(x, v, v, v, v)"
        self.refuses(model_of(norm, opset=13), "training")

    def test_a_namespace_may_have_the_name_of_a_function(self) -> None:
        self.assertEqual(self.run_on(model_of("y = Sigmoid(x)"), "--name", "sigmoid"), (0, ""))

    def test_refuses_truncated_files(self) -> None:
        data = (MODELS / "policy_script.onnx").read_bytes()
        for size in (0, 1, 20, len(data) // 2, len(data) - 1):
            with self.subTest(size):
                self.refuses(data[:size])
        self.refuses(b"version https://git-lfs.github.com/spec/v1\n")

    def test_refuses_damaged_tflite_files(self) -> None:
        data = (MODELS / "integers.tflite").read_bytes()
        for size in (8, 40, len(data) // 2, len(data) - 8):
            with self.subTest(size):
                self.refuses(data[:size], "damaged")
        softmax_scale = np.float32(1 / 256).tobytes()
        for scale in np.float32([0, -1, np.nan, np.inf]):
            with self.subTest(scale):
                self.refuses(data.replace(softmax_scale, scale.tobytes()), "scale")

    def test_lists_all_unsupported_tflite_operators_at_once(self) -> None:
        data = (MODELS / "unsupported.tflite").read_bytes()
        self.assertNotIn("TANH", self.refuses(data, "2 nodes", "CUMSUM", "TOPK_V2"))

    def test_prints_the_bytes_that_each_processors_compiler_finds(self) -> None:
        self.assertEqual(self.run_on((MODELS / "integers.tflite").read_bytes()), (0, ""))
        compilers = {
            "Cortex-M4": "arm-none-eabi-g++ -mcpu=cortex-m4",
            "Cortex-M55": "arm-none-eabi-g++ -mcpu=cortex-m55 -mfloat-abi=hard",
            "x86-64, AVX2": "g++ -mavx2",
        }
        for processor, compiler in compilers.items():
            flash, scratch = re.findall(rf"{processor}.* (\d+) +(\d+)\n", self.printed)[0]
            source = f"""#include "net.hpp"
                static_assert(tautnn::weight_bytes<net::Network, std::int8_t> == {flash});
                static_assert(sizeof(net::Workspace) == {scratch});"""
            command = [
                *compiler.split(),
                "-std=c++20",
                "-fsyntax-only",
                f"-I{HEADERS}",
                "-xc++",
                "-",
            ]
            subprocess.run(command, input=source, text=True, cwd=self.out, check=True)

    def test_names_what_is_wrong_with_a_tflite_tensor(self) -> None:
        changes: dict[str, dict] = {
            "int16": {"type": 7},
            "int4": {"type": 17},
            "sparse": {"sparsity": {}},
            "state": {"is_state": True},
            "each channel": {"scaling": {"scales": [1, 2]}},
        }
        for word, change in changes.items():
            model = tflite_of({"x": int8s(1, 2), "y": int8s(1, 2) | change}, [("RELU x > y",)])
            errors = self.refuses(model, word)
            self.assertEqual("int16" in errors, word == "int16")

    def test_says_how_to_avoid_common_unsupported_operators(self) -> None:
        for code, advice in {"WHILE": "unroll=True", "CUSTOM:ethos-u": "before"}.items():
            self.refuses(tflite_of({"x": int8s(1), "y": int8s(1)}, [(f"{code} x > y",)]), advice)
        for operator in ("QLinearMatMul", "DynamicQuantizeLinear"):
            self.refuses(model_of(f"y = {operator}(x)"), "QuantFormat.QDQ")

    def test_gives_the_bytes_of_tflites_integer_formulas(self) -> None:
        size, wider, slopes = 64, 150, np.array([-90, 11])
        image = int8s(1, 1, size, 2)
        tensors = {name: image for name in ("x0", "x1", "y0", "y1")}
        tensors |= {"y2": int8s(1, 1, size, 2, scale=0.25)}
        tensors |= {"y3": int8s(1, 2, 2 * size, 2), "y4": int8s(1, 1, wider, 2)}
        tensors |= {"y5": int8s(1, 1, size // 2, 2)}
        tensors |= {name: tensors["y4"] for name in ("y6", "y7")}
        tensors |= {"slopes": int8s(1, 1, 2, data=slopes + 3, scale=1 / 64)}
        tensors |= {"twice": int32s(2, 2 * size), "wider": int32s(1, wider)}
        operators = ["MAXIMUM x0 x1 > y0", "MINIMUM x0 x1 > y1", "PRELU x0 slopes > y2"]
        operators += ["RESIZE_NEAREST_NEIGHBOR x0 twice > y3", "RESIZE_BILINEAR x0 wider > y4"]
        pairs = {"stride_w": 2, "stride_h": 1, "taps_w": 2, "taps_h": 1, "activation": 1}
        graph = [*((line,) for line in operators), ("AVERAGE_POOL_2D x0 > y5", "Pool", pairs)]
        graph += [("RESIZE_BILINEAR x0 wider > y6", "Bilinear", {"half_pixel": True})]
        graph += [("RESIZE_BILINEAR x0 wider > y7", "Bilinear", {"align_corners": True})]
        net = self.c_functions(tflite_of(tensors, graph))
        in_float = re.findall(r"run in float: (.*)", self.printed)[0]
        self.assertRegex(in_float, "Multiply")  # Of the interpolation.
        self.assertNotRegex(in_float, "Maximum|Minimum|PReLU|Upsample|Pool")

        a, b = np.random.default_rng(0).integers(-128, 128, (2, size, 2))
        a[:2], b[:2] = [[127], [-128]], [[-128], [127]]
        results = [np.zeros(tensors[f"y{k}"]["shape"], np.int8) for k in range(8)]
        net.net_run(*(array.ctypes for array in (np.int8(a), np.int8(b), *results)))
        halves = ((a - 3) * slopes + 1) >> 1  # TFLite rounds twice to divide by 32.
        below = np.sign(halves) * ((abs(halves) + 8) >> 4)
        prelu = np.clip(np.where(a >= 3, 2 * (a - 3), below) + 3, -128, 127)
        nearest = a.repeat(2, 0)
        for k, expected in enumerate([np.maximum(a, b), np.minimum(a, b), prelu, nearest]):
            self.assertTrue((results[k] == expected).all(), operators[k])
        sums = a[::2] + a[1::2]
        self.assertTrue((results[5] == np.maximum((sums + 1) // 2, 3)).all())
        step, aligned = round(1024 * size / wider), round(1024 * (size - 1) / (wider - 1))
        for k, start, each in ((4, 0, step), (6, step // 2 - 512, step), (7, 0, aligned)):
            places = (start + np.arange(wider) * each) / 1024
            bilinear = np.stack([np.interp(places, np.arange(size), line) for line in a.T], 1)
            self.assertLess(abs(results[k] - bilinear).max(), 0.501)

    def test_a_chosen_output_keeps_its_bytes(self) -> None:
        tensors = {"x": int8s(1, 2), "inner": int8s(1, 2, scale=0.25), "y": int8s(1, 2)}
        model = tflite_of(tensors, [("RELU x > inner",), ("CUSTOM:Mine inner > y",)])
        self.accepts(model, "--output", "inner")
        self.assertIn('"inner" [1, 2], in steps of 0.25 from the int8 3', self.printed)

    def test_keeps_variables_from_call_to_call(self) -> None:
        net = self.c_functions(with_variables())
        self.assertIn("State takes 8 ", self.printed)

        def step(x: int) -> list[int]:
            net.net_run((ctypes.c_int8 * 1)(x), y := (ctypes.c_int8 * 4)())
            return list(y)

        for _ in range(2):
            self.assertEqual(step(1), [-7, 100, 1, -128])
            self.assertEqual(step(127), [100, 1, 127, 1])
            self.assertEqual(step(-5), [1, 127, -5, 127])
            net.net_reset()

    def test_a_variable_may_be_set_to_a_constant(self) -> None:
        tensors = {"v": {"type": 13}, "x": int8s(1, 1), "last": int8s(1, 1), "y": int8s(1, 2)}
        tensors |= {"first": int8s(1, 1, data=[-128]), "later": int8s(1, 1, data=[9])}
        handle = ("VAR_HANDLE > v", "Handle", {"name": "v"})
        main = [("CALL_ONCE >", "Once", {"graph": 1}), handle, ("READ_VARIABLE v > last",)]
        main += [("CONCATENATION x last > y", "Join", {"axis": 1}), ("ASSIGN_VARIABLE v later >",)]
        net = self.c_functions(tflite_of(tensors, main, [handle, ("ASSIGN_VARIABLE v first >",)]))
        for expected in ([127, -128], [127, 9]):
            net.net_run((ctypes.c_int8 * 1)(127), y := (ctypes.c_int8 * 2)())
            self.assertEqual(list(y), expected)

    def test_a_variable_that_is_only_read_is_a_constant(self) -> None:
        unassigned, spare = "RELU x > spare", int8s(1, 1)
        self.refuses(with_variables(unassigned, spare=spare, b0=int8s(2, data=[5, 6])), '"b"')
        net = self.c_functions(with_variables(unassigned, spare=spare, b0=int8s(1, data=[5])))
        self.assertNotIn('variable "b"', self.printed)
        for expected in ([-7, 100, 5, 5], [100, 5, 5, 5]):  # Nothing reads the input.
            net.net_run((ctypes.c_int8 * 1)(1), y := (ctypes.c_int8 * 4)())
            self.assertEqual(list(y), expected)

    def test_a_chosen_output_has_only_the_variables_that_it_needs(self) -> None:
        self.accepts(with_variables(), "--output", "kept")
        self.assertEqual(self.printed.count("Input  variable"), 2)
        self.accepts(with_variables(), "--output", "last")
        self.assertEqual(re.findall(r'Input  variable "(.)"', self.printed), ["b"])

    def test_refuses_inconsistent_variables(self) -> None:
        self.refuses(with_variables(kept=int8s(1, 2, scale=0.25)), '"a"', "scale")
        self.refuses(with_variables(again=int8s(1, 1, scale=0.25)), '"b"', "scale")
        self.refuses(with_variables(a0=int8s(1, 2, data=[1, 2], scale=2)), '"a"', "scale")
        self.refuses(with_variables(a0=int8s(1, 3, data=[1, 2, 3])), '"a"', "[1, 3]")
        self.refuses(with_variables(size=int32s(1, 3), kept=int8s(1, 3)), '"a"', "size")
        self.refuses(with_variables(b0=int8s(1, 1)), '"b"', "first value")

    def test_refuses_options_that_do_not_fit(self) -> None:
        model = model_of("y = Relu(x)")
        self.refuses(model, "int8", options="--target neon")
        (self.out / "net.cpp").write_text("mine")
        self.refuses(model, "net.cpp", "--force", options="--c-api")

    def test_computes_in_float_where_int8_would_change_the_weights(self) -> None:
        body = "s = Constant<value_float = 0.07>() z = Constant<value = int8 {3}>()"
        body += " a = QuantizeLinear(x, s, z) b = DequantizeLinear(a, s, z)"
        body += " c = QuantizeLinear(w, s, z) d = DequantizeLinear(c, s, z)"
        body += " e = MatMul(b, d) f = QuantizeLinear(e, s) y = DequantizeLinear(f, s)"
        self.check_results((model_of(body), ""))
        self.assertNotIn(b"is_fake_quantized", self.written()["net_0.hpp"])

    def test_refuses_cyclic_and_inconsistent_graphs(self) -> None:
        for body in (
            "a = Add(x, y) y = Relu(a)",
            "y = Add(x, y)",
            "y = Add(x, missing)",
            "y = Relu(x) y = Tanh(x)",
            "a = Relu(x)",
            "y = MatMul(x)",
            "y = MatMul(w, x)",
            "y = Softmax<axis = 2>(x)",
            "y = Transpose<perm = [0, 0]>(x)",
            "s = Constant<value_ints = [3]>() y = Reshape(x, s)",
            "i = Constant<value_ints = [2]>() y = Gather<axis = 1>(x, i)",
        ):
            with self.subTest(body):
                self.refuses(model_of(body), options="--class-only")

    def test_refuses_tensors_whose_data_has_another_size(self) -> None:
        for dims in ([2, 3], [2, 1], [-2, -2], [2, 2**40], [2, 2**63 - 1], [2**62 + 1, 4]):
            model = model_of("y = MatMul(x, w)")
            model.graph.initializer[0].dims[:] = dims
            with self.subTest(dims):
                self.refuses(model)

    def test_refuses_what_is_too_large(self) -> None:
        self.refuses(model_of("y = Relu(x)", "float[1,4000000000,4000000000] x"))
        huge = "s = Constant<value_ints = [100000, 100000, 2]>()"
        self.refuses(model_of(f"{huge} c = ConstantOfShape(s) y = Add(x, c)"))
        self.refuses(model_of(f"{huge} y = Expand(x, s)"))
        doubling = " ".join(f"w{i + 1} = Concat<axis = 1>(w{i}, w{i})" for i in range(50))
        self.refuses(model_of(f"w0 = Identity(w) {doubling} y = MatMul(x, w50)"))

    def test_reads_external_data_only_inside_the_folder(self) -> None:
        (self.source / "inner").mkdir()
        for folder in (self.folder, self.source / "inner"):
            (folder / "w.bin").write_bytes(np.float32([1, 2, 3, 4]).tobytes())
        (self.source / "link.bin").symlink_to(self.folder / "w.bin")
        (self.source / "up").symlink_to(self.folder)
        outside = [
            "../w.bin",
            "inner/../../w.bin",
            str(self.folder / "w.bin"),
            "link.bin",
            "up/w.bin",
        ]
        for location in (*outside, "missing.bin", "inner", ""):
            with self.subTest(location):
                self.refuses(with_external_weight(location=location), options="--class-only")
        for entry in ({"offset": "4"}, {"offset": "-4"}, {"length": "8"}, {"length": "9" * 30}):
            with self.subTest(entry):
                self.refuses(with_external_weight(location="inner/w.bin", **entry))
        self.accepts(with_external_weight(location="inner/w.bin"))

    def test_refuses_options_that_match_nothing(self) -> None:
        model = model_of("y = Relu(x)")
        for option in ("--dim typo=3", "--shape typo=1,2", "--value typo=1", "--output typo"):
            with self.subTest(option):
                self.refuses(model, "typo", options=option)
        for option in ("--shape x=1,3", "--name class", "--name a;b"):
            with self.subTest(option):
                self.refuses(model, options=option)

    def test_options_fix_dimensions_values_and_outputs(self) -> None:
        free = model_of("y = Softmax(x)", "float[batch,width] x")
        self.refuses(free, "width")
        self.refuses(model_of("y = Softmax(x)", 'float["?","?"] x'), '--shape "x"=1,N')
        scaled = model_of("a = Mul(x, gain) y = Tanh(a)", "float[1,2] x, float[2] gain")
        scaled.graph.output.append(helper.make_tensor_value_info("a", 1, [1, 2]))
        self.check_results(
            (free, "--dim width=5"),
            (free, "--shape x=2,3"),
            (scaled, "--value gain=2,-0.5 --output a"),
        )

    def test_extreme_constants_keep_their_values(self) -> None:
        def with_constant(value: str, body: str) -> tuple[onnx.ModelProto, str]:
            return model_of(f"c = Constant<value_float = {value}>() {body}", "float[1,16] x"), ""

        self.check_results(
            with_constant("-3.4028234e38", "z = Sub(x, x) m = Mul(z, c) y = Add(x, m)"),
            with_constant("1e-30", "m = Max(x, c) y = Log(m)"),
            with_constant(
                "1e-8",
                "k = Constant<value_float = 99.0>() a = Mul(x, k) "
                "s = Softplus(a) m = Add(s, c) y = Log(m)",
            ),
            with_constant("0.0", "y = Elu<alpha = -2.0>(x)"),
            with_constant("0.0", "y = LeakyRelu<alpha = -0.5>(x)"),
        )

    def test_names_stay_text(self) -> None:
        names = ["class", "forward", "Input", "Network", "model", "tautnn", "std", "relu", "Linear"]
        names += ["errno", "NAN", "__LINE__", "0", "a.b", "a_b", "a b", "é", "x" * 5000]
        names += ["a\n#error injected\n", "a\r#error injected", "*/ oops /*", "a\\", '{"1": "b"}']
        graph = (model := model_of("y = Identity(x)")).graph
        del graph.node[:], graph.initializer[:], graph.output[:]
        graph.name = model.producer_name = model.doc_string = "\n#error injected\\"
        graph.input[0].name = previous = "for\n#error injected\n"
        for index, name in enumerate(names):
            weight = np.float32([[0.9, 0.01 * index], [-0.2, 1]])
            graph.initializer.append(numpy_helper.from_array(weight, f"{name}.weight"))
            inputs = [previous, f"{name}.weight"]
            graph.node.append(helper.make_node("Gemm", inputs, [f"{index}/"], f"/{name}/Gemm"))
            graph.node.append(helper.make_node("Relu", [f"{index}/"], [name], name))
            graph.output.append(helper.make_tensor_value_info(name, 1, [1, 2]))
            previous = f"{index}/"
        self.check_results((model, ""))


if __name__ == "__main__":
    unittest.main()

"""Writes small TFLite models to tests/importer/models, and their results to tflite.txt there.

Results have the format of make_fixtures.py. Those of int8 models come from TFLite Micro, and the
others from TensorFlow Lite. It needs TensorFlow 2.15 and tflite-micro.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.keras import layers
from tflite_micro import runtime

MODELS = Path(__file__).resolve().parent.parent / "tests" / "importer" / "models"
SAMPLES = 8
random = np.random.default_rng(0)

Shapes = Sequence[Sequence[int]]


def draw(*shape: int) -> np.ndarray:
    return random.uniform(-1, 1, shape).round(2).astype(np.float32)


def trained(kind: type, *arguments: object, **options: object) -> layers.Layer:
    """A Keras layer whose bias is not zero."""
    return kind(*arguments, bias_initializer=tf.initializers.RandomUniform(-0.3, 0.3), **options)


def convert(forward: Callable, shapes: Shapes, kind: tf.DType, edges: tf.DType = None) -> bytes:
    """`kind` is the type of the weights, and `edges` that of an int8 model's inputs and outputs."""
    inputs = [tf.keras.Input(shape[1:], shape[0]) for shape in shapes]
    converter = tf.lite.TFLiteConverter.from_keras_model(tf.keras.Model(inputs, forward(*inputs)))
    if kind != tf.float32:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if kind == tf.float16:
        converter.target_spec.supported_types = [kind]
    if kind == tf.int8:
        converter.representative_dataset = lambda: (
            {x.name: draw(*shape) for x, shape in zip(inputs, shapes, strict=True)}
            for _ in range(50)
        )
        converter.inference_input_type = converter.inference_output_type = edges or kind
    return converter.convert()


def run(model: bytes, on_micro: bool) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Random inputs, and their outputs."""
    resolver = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    lite = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=resolver)
    inputs = []
    for each in lite.get_input_details():
        kind, shape = each["dtype"], each["shape"]
        is_byte = np.dtype(kind).itemsize == 1
        inputs.append(random.integers(0, 256, shape).astype(kind) if is_byte else draw(*shape))
    if on_micro:
        micro = runtime.Interpreter.from_bytes(model, arena_size=2**25)
        for index, x in enumerate(inputs):
            micro.set_input(x, index)
        micro.invoke()
        return inputs, [micro.get_output(k) for k in range(len(lite.get_output_details()))]
    lite.allocate_tensors()
    for each, x in zip(lite.get_input_details(), inputs, strict=True):
        lite.set_tensor(each["index"], x)
    lite.invoke()
    return inputs, [lite.get_tensor(each["index"]) for each in lite.get_output_details()]


def windows(image: tf.Tensor) -> list[tf.Tensor]:
    h = trained(layers.Conv2D, 2, (3, 2), (2, 1), "same", activation="relu6")(image)
    h = trained(layers.DepthwiseConv2D, 2, dilation_rate=(1, 2), depth_multiplier=2)(h)
    h = layers.AveragePooling2D((2, 3), (1, 2), "same")(tf.nn.leaky_relu(h, 0.3))
    up = trained(layers.Conv2DTranspose, 1, (3, 2), (2, 3), "same")(h)
    smooth = tf.image.resize(tf.nn.depth_to_space(h, 2), (3, 5))
    near = tf.compat.v1.image.resize_nearest_neighbor(up, (3, 5), align_corners=True)
    scores = trained(layers.Dense, 3)(layers.Flatten()(layers.MaxPool2D(2, 2, "same")(h)))
    return [smooth - near, tf.nn.softmax(scores)]


def moves(x: tf.Tensor) -> list[tf.Tensor]:
    first, rest = tf.split(tf.pad(x, [[0, 0], [1, 0], [0, 2]], "SYMMETRIC"), [1, -1], 2)
    product = tf.matmul(rest[:, ::-2], rest, transpose_b=True) / (2 + tf.abs(first[:, 1:4]))
    rows = tf.stack(tf.unstack(tf.transpose(product, (0, 2, 1)), axis=1)[::-2], -1)
    picked = tf.gather(x[..., None, 1:], [2, 0], axis=1)[:, -1]
    blocks = tf.space_to_batch(x, [2], [[1, 1]])
    spread = tf.batch_to_space(tf.math.l2_normalize(blocks, -1) * draw(2, 1, 1), [2], [[2, 1]])
    extremes = tf.reduce_min(rows, 1) + tf.reduce_sum(picked, (1, 2), True)[0]
    return [tf.concat([extremes, layers.Flatten()(spread)], 1), tf.argmax(x, 2)]


def integers(image: tf.Tensor, extra: tf.Tensor) -> list[tf.Tensor]:
    """Most of the operators that must give TFLite Micro's bytes."""
    h = trained(layers.Conv2D, 4, 3, 2, activation="relu")(layers.ZeroPadding2D((1, 2))(image))
    g = trained(layers.DepthwiseConv2D, 3, padding="same")(h)
    gate = tf.sigmoid(trained(layers.Dense, 4)(layers.GlobalAveragePooling2D()(g)) - extra)
    h = tf.nn.relu6(h + g * layers.Reshape((1, 1, 4))(gate)) * 0.7
    pooled = [layers.AveragePooling2D(3, 2, "same")(h), layers.MaxPool2D(2, 2, "same")(g)]
    joined = layers.Flatten()(tf.concat(pooled, 3))
    return [joined, tf.nn.softmax(trained(layers.Dense, 5)(joined))]


def unsigned(x: tf.Tensor) -> tf.Tensor:
    return trained(layers.Dense, 3)(x)


def unsupported(x: tf.Tensor) -> tf.Tensor:
    return tf.math.top_k(tf.tanh(tf.cumsum(x, 1)), 2)[0]


def line(name: str, values: np.ndarray) -> str:
    return " ".join([name, *(f"{value:.9g}" for value in values.ravel().tolist())]) + "\n"


def write(name: str, model: bytes, is_int8: bool) -> str:
    """An int8 model's lines hold several samples, one after another."""
    (MODELS / f"{name}.tflite").write_bytes(model)
    runs = [run(model, is_int8) for _ in range(SAMPLES if is_int8 else 1)]
    text = f"case {name}\n"
    for role, samples in zip(("input", "output"), zip(*runs, strict=True), strict=True):
        for index, values in enumerate(zip(*samples, strict=True)):
            text += line(f"{role}{index}", np.stack(values))
    return text


def main() -> None:
    tf.keras.utils.set_random_seed(0)
    text = write("windows", convert(windows, [(1, 7, 6, 2)], tf.float16), False)
    text += write("moves", convert(moves, [(1, 4, 3)], tf.float32), False)
    text += write("integers", convert(integers, [(1, 6, 5, 2), (1, 4)], tf.int8), True)
    text += write("bytes", convert(unsigned, [(1, 4)], tf.int8, tf.uint8), True)
    (MODELS / "tflite.txt").write_text(text)
    (MODELS / "unsupported.tflite").write_bytes(convert(unsupported, [(1, 4)], tf.float32))


if __name__ == "__main__":
    main()

"""An int8 twin of an exported graph: each convolution's input and weights go through 8 bits."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from weftscan.imaging.arrays import Floats, Pixels
from weftscan.inference.runtime import import_openvino

# Without VNNI, a CPU adds pairs of products in 16 bits. Weights of 7 bits can't overflow them, so
# every CPU gets the same sums.
WEIGHT_LIMIT = 63
KEPT = 0.95  # quantile of the crops' extremes: a defect's features are outliers


class Seen(NamedTuple):
    low: float
    high: float
    means: Floats  # of each channel


def quantise(graph: Path, crops: list[Pixels], out: Path) -> None:
    model = onnx.load(graph)
    nodes, stored = list(model.graph.node), model.graph.initializer
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in stored}
    convolutions = [
        node for node in _inner_convolutions(nodes) if {*node.input[1:]} <= arrays.keys()
    ]
    seen = _observe(model, list(dict.fromkeys(node.input[0] for node in convolutions)), crops)

    def constants(name: str, **values: np.ndarray) -> list[str]:
        stored.extend(numpy_helper.from_array(v, f"{name}/{key}") for key, v in values.items())
        return [f"{name}/{key}" for key in values]

    rewritten = []
    for node in convolutions:
        source, weight, *bias = node.input
        whole, step, drift = _round_weights(arrays[weight], seen[source].means)
        inputs = constants(node.name, whole=whole, step=step, zero=np.zeros(len(step), np.int8))
        rewritten.append(helper.make_node("DequantizeLinear", inputs, [f"{node.name}/w"], axis=0))
        corrected = constants(node.name, bias=sum(arrays[name] for name in bias) - drift)
        node.input[1:] = [f"{node.name}/w", *corrected]
    for node in nodes:
        rewritten.append(node)
        if (name := node.output[0]) in seen:  # every reader gets the rounded values
            low, high, _ = seen[name]
            step = np.array(max(high - low, 1e-6) / 255, np.float32)
            grid = constants(name, step=step, zero=np.array(np.rint(-low / step), np.uint8))
            node.output[0], whole_name = f"{name}/exact", f"{name}/whole"
            rewritten += [
                helper.make_node("QuantizeLinear", [node.output[0], *grid], [whole_name]),
                helper.make_node("DequantizeLinear", [whole_name, *grid], [name]),
            ]
    del model.graph.node[:]
    model.graph.node.extend(rewritten)
    used = {name for node in rewritten for name in node.input}
    for tensor in [tensor for tensor in stored if tensor.name not in used]:
        stored.remove(tensor)
    onnx.save(model, out)


def _inner_convolutions(nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """The convolutions that feed another. OpenVINO misplaces the scales of the rest."""
    inner, needed = [], set[str]()
    for node in reversed(nodes):
        feeds_one = not needed.isdisjoint(node.output)
        if node.op_type == "Conv" and feeds_one:
            inner.append(node)
        if node.op_type == "Conv" or feeds_one:
            needed.update(node.input)
    return inner[::-1]


def _round_weights(weight: Floats, means: Floats) -> tuple[np.ndarray, Floats, Floats]:
    """Whole numbers, each output's step, and how far rounding shifts its mean."""
    step = np.maximum(np.abs(weight).max((1, 2, 3), keepdims=True), 1e-12) / WEIGHT_LIMIT
    whole = np.rint(weight / step)
    error = (whole * step - weight).sum((2, 3))  # (outputs, inputs in a group)
    groups = means.reshape(-1, weight.shape[1])
    drift = (error * np.repeat(groups, len(weight) // len(groups), axis=0)).sum(1)
    return whole.astype(np.int8), step.reshape(-1), drift


def _observe(model: onnx.ModelProto, names: list[str], crops: list[Pixels]) -> dict[str, Seen]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    core = import_openvino().Core()
    read = core.read_model(probe.SerializeToString())
    read.reshape([1, *crops[0].shape])
    run = core.compile_model(read, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    by_crop = [
        [(-layer.min(), layer.max(), layer.mean((0, 2, 3))) for layer in run(crop[None]).values()]
        for crop in crops
    ]
    seen = {}
    for name, own in zip(names, zip(*by_crop, strict=True), strict=True):
        below, above, means = zip(*own, strict=True)
        low, high = (float(np.quantile(side, KEPT)) for side in (below, above))
        if max(below) > 0:  # centred on zero it is a signed tensor, which is faster than any offset
            high = max(low, high)
        seen[name] = Seen(-high * 128 / 127 if max(below) > 0 else 0.0, high, np.mean(means, 0))
    return seen

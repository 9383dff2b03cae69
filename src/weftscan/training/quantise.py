"""An int8 twin of an exported graph: each convolution's input and weights go through 8 bits."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from weftscan.data.arrays import Floats, Pixels
from weftscan.inference.runtime import import_openvino

# Without VNNI, a CPU adds pairs of products in 16 bits. Weights of 7 bits can't overflow them, so
# every CPU gets the same sums.
WEIGHT_LIMIT = 63
KEPT = 0.9  # quantile of the crops' extremes: a defect's features are outliers, and must not be cut


def quantise(graph: Path, crops: Iterable[Pixels], out: Path) -> None:
    model = onnx.load(graph)
    nodes, stored = list(model.graph.node), model.graph.initializer
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in stored}
    convolutions = [n for n in nodes if n.op_type == "Conv" and n.input[1] in weights]
    ranges = _ranges(model, list(dict.fromkeys(node.input[0] for node in convolutions)), crops)

    def constants(name: str, **values: np.ndarray) -> list[str]:
        stored.extend(numpy_helper.from_array(v, f"{name}/{key}") for key, v in values.items())
        return [f"{name}/{key}" for key in values]

    rewritten = []
    for name in dict.fromkeys(node.input[1] for node in convolutions):
        weight = weights[name]
        step = np.maximum(np.abs(weight).max((1, 2, 3)), 1e-12) / WEIGHT_LIMIT
        whole = np.rint(weight / step[:, None, None, None]).astype(np.int8)
        stored.remove(next(tensor for tensor in stored if tensor.name == name))
        inputs = constants(name, whole=whole, step=step, zero=np.zeros(len(step), np.int8))
        rewritten.append(helper.make_node("DequantizeLinear", inputs, [name], axis=0))
    for node in nodes:
        rewritten.append(node)
        if (name := node.output[0]) in ranges:  # every reader gets the rounded values
            low, high = ranges[name]
            step = np.array(max(high - low, 1e-6) / 255, np.float32)
            grid = constants(name, step=step, zero=np.array(np.rint(-low / step), np.uint8))
            node.output[0], whole_name = f"{name}/exact", f"{name}/whole"
            rewritten += [
                helper.make_node("QuantizeLinear", [node.output[0], *grid], [whole_name]),
                helper.make_node("DequantizeLinear", [whole_name, *grid], [name]),
            ]
    del model.graph.node[:]
    model.graph.node.extend(rewritten)
    onnx.save(model, out)


def _ranges(
    model: onnx.ModelProto, names: list[str], crops: Iterable[Pixels]
) -> dict[str, tuple[float, float]]:
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    del probe.graph.output[:]
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    core = import_openvino().Core()
    read = core.read_model(probe.SerializeToString())
    run = core.compile_model(read, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    extremes: Floats = np.array(
        [[(-layer.min(), layer.max()) for layer in run(crop[None]).values()] for crop in crops]
    )
    below, above = np.quantile(extremes, KEPT, axis=0).clip(min=0).T
    # Zero at the middle makes a signed tensor, which is faster than any other offset.
    signed = np.maximum(below, above)
    return {
        name: (-side * 128 / 127, side) if low > 0 else (0.0, high)
        for name, low, high, side in zip(names, below, above, signed.tolist(), strict=True)
    }

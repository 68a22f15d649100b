"""A BERT model as an int8 ONNX graph.

The graph is laid out from the weights, not exported: an export needs PyTorch, which takes longer to
import than a small corpus takes to encode, and ONNX Runtime cannot fuse the attention that it emits.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

# Seven bits, not eight: without VNNI, a CPU sums pairs of products in 16 bits, and 2 * 255 * 127 overflows.
LARGEST_WEIGHT = 63
FUSED = "com.microsoft"


class Bert:
    def __init__(self, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self.config = config
        self.weights = {name.removeprefix("bert."): w.astype(np.float32) for name, w in weights.items()}
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def serialise(self) -> bytes:
        words, positions, segments = (
            self.weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        states = self.add_and_norm(
            self.node("Gather", words, "ids"),
            self.node("Gather", positions + segments[0], "positions"),
            "embeddings",
        )
        for index in range(self.config["num_hidden_layers"]):
            states = self.layer(states, f"encoder.layer.{index}")
        inputs = [
            helper.make_tensor_value_info(n, TensorProto.INT64, [1, "tokens"]) for n in ("ids", "positions")
        ]
        outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", words.shape[1]])]
        graph = helper.make_graph(self.nodes, "bert", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def layer(self, states: str, name: str) -> str:
        projections = [
            self.linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")
        ]
        attended = self.node(
            "MultiHeadAttention", *projections, domain=FUSED, num_heads=self.config["num_attention_heads"]
        )
        attended = self.linear(attended, f"{name}.attention.output.dense")
        states = self.add_and_norm(attended, states, f"{name}.attention.output")
        hidden = self.node("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain=FUSED)
        return self.add_and_norm(self.linear(hidden, f"{name}.output.dense"), states, f"{name}.output")

    def linear(self, states: str, name: str) -> str:
        weight = self.weights[f"{name}.weight"].T
        scales = np.abs(weight).max(0).clip(1e-12) / LARGEST_WEIGHT
        quantised = np.round(weight / scales).astype(np.int8)
        bias = self.weights[f"{name}.bias"]
        return self.node("DynamicQuantizeMatMul", states, quantised, scales, "", bias, domain=FUSED)

    def add_and_norm(self, states: str, residual: str, name: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        summed = self.node("Add", states, residual)
        return self.node("LayerNormalization", summed, scale, bias, epsilon=self.config["layer_norm_eps"])

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Appends an operator and returns its output's name. An array among the inputs is a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"node{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

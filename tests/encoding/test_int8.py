import os
import subprocess
import sys

import numpy as np
from onnx import TensorProto, helper

from ideation_space_eval.encoding.int8 import onnxruntime
from ideation_space_eval.encoding.int8_graph import FUSED, Bert


def test_the_largest_inputs_and_weights_do_not_saturate():
    """Without VNNI, a pair of products must fit in 16 bits."""
    weights = np.repeat([[1], [-1]], 64, axis=1)
    bert = Bert({}, {"layer.weight": weights, "layer.bias": np.zeros(2)})
    ends = [
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, None)] for n in ("x", bert.linear("x", "layer"))
    ]
    graph = helper.make_graph(bert.nodes, "layer", *ends, bert.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
    (sums,) = onnxruntime.InferenceSession(model).run(None, {"x": np.ones((8, 64), np.float32)})
    assert np.allclose(sums, [64, -64])


def test_onnx_runtime_keeps_no_device_id_for_telemetry(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-c", "import ideation_space_eval.encoding.int8"]
    subprocess.run(command, env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())

"""A BERT model as an int8 ONNX Runtime session."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import onnxruntime
from safetensors.numpy import load_file

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.workspace.files import atomic


def int8_session(folder: Path, kept: Path) -> onnxruntime.InferenceSession:
    """Maps `ids` and `positions`, each (1, tokens), to token states. One call uses one core.

    The graph is saved as `kept`, since laying it out would take half of `ideation position`'s time.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # a pattern per text length would only take memory
    session = partial(
        onnxruntime.InferenceSession,
        sess_options=options,
        providers=["CPUExecutionProvider"],
        # Its kernel is six times slower than the two it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )
    if kept.exists():
        with suppress(Exception):  # cut short; ONNX Runtime's errors have no narrower base
            return session(kept)
    return session(_new_graph(folder, kept))


def _new_graph(folder: Path, kept: Path) -> bytes:
    from ideation_space_eval.encoding.int8_graph import Bert  # onnx takes a second to import

    config = json.loads((folder / "config.json").read_bytes())
    weights = folder / "model.safetensors"
    if (config["model_type"], config.get("hidden_act")) != ("bert", "gelu") or not weights.exists():
        raise IdeationError(
            f"int8 needs a BERT model with a model.safetensors, and {folder} is not one. "
            'Set precision = "fp32" for it.'
        )
    graph = Bert(config, load_file(weights)).serialise()
    with suppress(OSError), atomic(kept) as draft:  # a workspace may be read-only to whoever asks
        draft.write_bytes(graph)
    return graph

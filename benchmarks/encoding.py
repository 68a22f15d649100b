"""Encoding real abstracts, beside sentence-transformers in each setting that it offers for speed."""

from collections.abc import Callable
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.parquet as pq
from side_by_side import OURS, PEERS, Rival, options, side_by_side

EXPORTS = PEERS.parent / "exports"  # kept, since they take longer to make than to time
FILES = {
    "ONNX": "onnx/model.onnx",
    "ONNX, optimised": "onnx/model_O3.onnx",
    "ONNX, int8": "onnx/model_int8.onnx",
    "OpenVINO": "openvino/openvino_model.xml",
    "OpenVINO, int8": "openvino/openvino_model_int8.xml",
}
N_CALIBRATING = 16

Work = Callable[[], np.ndarray]


def ours(texts: list[str]) -> Work:
    from ideation_space_eval.config.llm import LlmSettings
    from ideation_space_eval.config.systems import EncoderSettings
    from ideation_space_eval.encoding.encoder import TextEncoder
    from ideation_space_eval.encoding.spec import resolve_encoder
    from ideation_space_eval.encoding.vectors import TEXTS_PER_CALL
    from ideation_space_eval.workspace.layout import Workspace

    spec = resolve_encoder(EncoderSettings(precision="int8"), LlmSettings(), Path())
    with TemporaryDirectory() as folder:  # for the int8 graph, which the first call writes and loads
        encoder = TextEncoder(Workspace(folder), spec, "document", pools_facets=True)
        encoder.encode(texts[:2])
    return lambda: np.concatenate([encoder.encode(call)[0][:, 0] for call in batched(texts, TEXTS_PER_CALL)])


def theirs(texts: list[str], folder: Path, settings: dict, batch_size: int = 32, max_tokens: int = 0) -> Work:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(folder), device="cpu", **settings)
    model.max_seq_length = max_tokens or model.max_seq_length
    model.encode(texts[:2])
    return lambda: model.encode(texts, batch_size=batch_size)


def export(texts: list[str], folder: Path) -> Callable[[], None]:
    import sentence_transformers as st
    import torch
    from optimum.intel import OVQuantizationConfig

    def write_files() -> None:
        onnx, openvino = (st.SentenceTransformer(str(folder), backend=name) for name in ("onnx", "openvino"))
        for model in (onnx, openvino):
            model.save(str(EXPORTS))
        st.export_optimized_onnx_model(onnx, "O3", str(EXPORTS))
        kernels = "avx512_vnni" if torch.cpu._is_vnni_supported() else "avx2"
        st.export_dynamic_quantized_onnx_model(onnx, kernels, str(EXPORTS), file_suffix="int8")
        with TemporaryDirectory() as dataset:
            Path(dataset, "train.txt").write_text(
                "\n".join(text.replace("\n", " ") for text in texts), "utf-8"
            )
            config = OVQuantizationConfig(num_samples=len(texts))
            st.export_static_quantized_openvino_model(
                openvino, config, str(EXPORTS), dataset, "default", "train", "text", file_suffix="int8"
            )

    return write_files


def main(data: Path, papers: int, batch_size: int, repeats: int) -> None:
    from ideation_space_eval.config.systems import DEFAULT_MODEL
    from ideation_space_eval.encoding.encoder import input_texts
    from ideation_space_eval.encoding.spec import DEFAULT_MAX_TOKENS, DEFAULT_REVISION, download

    corpus = pq.ParquetFile(data / "corpus" / "papers-00.parquet")  # it is in shuffled order
    texts = input_texts(next(corpus.iter_batches(N_CALIBRATING + papers, columns=["title", "abstract"])))
    calibrating, texts = texts[:N_CALIBRATING], texts[N_CALIBRATING:]
    folder = download(DEFAULT_MODEL, DEFAULT_REVISION)
    if not all((EXPORTS / file).exists() for file in FILES.values()):
        side_by_side("Exporting, once", {"all backends": Rival(PEERS, export, (calibrating, folder))}, 1)

    fast = {}
    for name, file in FILES.items():
        settings = {"backend": file.partition("/")[0], "model_kwargs": {"file_name": file}}
        fast[f"{name}, batches of {batch_size}"] = Rival(
            PEERS, theirs, (texts, EXPORTS, settings, batch_size)
        )
    bf16 = {"model_kwargs": {"dtype": "bfloat16"}}
    fast[f"bf16, batches of {batch_size}"] = Rival(OURS, theirs, (texts, folder, bf16, batch_size))
    our_name, as_long = (
        f"{who}, {DEFAULT_MAX_TOKENS} tokens" for who in ("ours: int8, four vectors", "fp32")
    )
    vectors = side_by_side(
        f"Encoding {papers} abstracts with {DEFAULT_MODEL}. The peer cuts at 256 tokens, unless noted",
        {
            our_name: Rival(OURS, ours, (texts,)),
            as_long: Rival(OURS, theirs, (texts, folder, {}, 32, DEFAULT_MAX_TOKENS)),
            "defaults": Rival(OURS, theirs, (texts, folder, {})),
            **fast,
        },
        repeats,
    )
    print("Cosine to fp32 on as many tokens")
    for name, exact in ({our_name: as_long} | dict.fromkeys(fast, "defaults")).items():
        cosines = np.vecdot(vectors[name], vectors[exact]) / np.linalg.norm(vectors[name], axis=1)
        print(f"  {name:<42}mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("data", type=Path, help="the folder of the real data")
    parser.add_argument("--papers", type=int, default=128, help="abstracts to encode")
    parser.add_argument(
        "--batch-size", type=int, default=1, help="of the fast settings; 1 spares the padding"
    )
    main(**vars(parser.parse_args()))

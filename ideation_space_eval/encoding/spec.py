"""Settles all that shapes an encoder's vectors, so that on a CPU cached work loads no model."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.config.systems import DEFAULT_MODEL, EncoderSettings
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.hardware import gpu
from ideation_space_eval.plugins import Plugin
from ideation_space_eval.workspace.files import content_digest

DEFAULT_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
DEFAULT_MAX_TOKENS = 384  # the model's own 256 cuts the findings off nearly half of all abstracts
TRAINING_RECORD = "training.json"  # in a model folder from `ideation train`: what it learnt from

# The paper's baselines, and a small E5 that two cores can run.
PRESETS = {
    "e5": EncoderSettings(model="intfloat/e5-base-v2", query_prefix="query: ", document_prefix="passage: "),
    "e5-small": EncoderSettings(
        model="intfloat/e5-small-v2", query_prefix="query: ", document_prefix="passage: "
    ),
    "specter2": EncoderSettings(
        model="allenai/specter2_base", pooling="cls", separator="[SEP]", max_tokens=512
    ),
    "scincl": EncoderSettings(model="malteos/scincl", pooling="cls", separator="[SEP]", max_tokens=512),
}


@dataclass(frozen=True)
class EncoderSpec:
    model: str = field(compare=False)  # a name is only a label: moving a folder changes no vector
    revision: str
    query_prefix: str
    document_prefix: str
    separator: str
    precision: str | None = None
    device: str | None = None
    max_tokens: int | None = None
    pooling: str | None = None  # "mean" or "cls" where that is all the model does with its token states
    folder: Path | None = field(default=None, compare=False)
    plugin: Plugin | None = field(default=None, compare=False)
    endpoint: LlmSettings | None = field(default=None, compare=False)

    def prefix(self, role: str) -> str:
        return self.query_prefix if role == "query" else self.document_prefix

    @property
    def pools_facets(self) -> bool:
        """Whether one pass can give the facet vectors too."""
        return self.pooling == "mean" and self.separator == "\n"


def resolve_encoder(settings: EncoderSettings, llm: LlmSettings, workspace_folder: Path) -> EncoderSpec:
    affixes = (settings.query_prefix or "", settings.document_prefix or "", settings.separator)
    if settings.encoder:
        plugin = Plugin.load(settings.encoder, workspace_folder, "encode")
        return EncoderSpec(plugin.name, plugin.revision, *affixes, plugin=plugin)
    if settings.base_url:
        endpoint = llm.model_copy(update={"model": settings.model, "base_url": settings.base_url})
        return EncoderSpec(
            settings.model, f"{settings.model} at {settings.base_url}", *affixes, endpoint=endpoint
        )
    return _local_spec(settings)


def _local_spec(settings: EncoderSettings) -> EncoderSpec:
    is_folder = Path(settings.model).is_absolute()
    model = settings.model if "/" in settings.model else f"sentence-transformers/{settings.model}"
    is_default = model == DEFAULT_MODEL
    revision = settings.revision or (DEFAULT_REVISION if is_default else "")
    folder = Path(model) if is_folder else download(model, revision)
    if not any((folder / name).exists() for name in ("config.json", "modules.json")):
        raise IdeationError(f"{folder} holds no model. Name a folder that `SentenceTransformer.save` wrote.")
    query_prompt, document_prompt = _prompts(folder, model)
    card = None if settings.precision == "int8" else gpu()
    spec = EncoderSpec(
        model=folder.name if is_folder else model,
        revision=content_digest(folder) if is_folder else folder.name,
        query_prefix=query_prompt if settings.query_prefix is None else settings.query_prefix,
        document_prefix=document_prompt if settings.document_prefix is None else settings.document_prefix,
        separator=settings.separator,
        precision=settings.precision or ("int8" if is_default and not card else "fp32"),
        device=card or "cpu",
        max_tokens=settings.max_tokens or (DEFAULT_MAX_TOKENS if is_default else None),
        pooling=settings.pooling or _pooling(folder),
        folder=folder,
    )
    # A user's own model keeps its own arithmetic.
    if card and not settings.precision and (is_default or settings in PRESETS.values()):
        from ideation_space_eval.encoding.half import agrees_in_half

        if agrees_in_half(spec):
            return replace(spec, precision="fp16")
    return spec


def download(model: str, revision: str | None) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    def fetch(*weights: str) -> Path:
        patterns = ["*.json", "*.txt", "*.model", *weights]
        skipped = ["onnx/*", "openvino/*"]
        return Path(
            snapshot_download(
                model, revision=revision or None, allow_patterns=patterns, ignore_patterns=skipped
            )
        )

    disable_progress_bars()
    try:
        folder = fetch("*.safetensors")
        return folder if any(folder.glob("*.safetensors")) else fetch("*.safetensors", "*pytorch_model*.bin")
    except (OSError, ValueError, HTTPError) as error:
        raise IdeationError(
            f"The model '{model}' is no folder, and could not be downloaded from huggingface.co: "
            f"{str(error).splitlines()[0]} Check its name and the network, or name a folder that holds it."
        ) from None


def read_json(path: Path) -> Any:
    """A model's optional settings file."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def _prompts(folder: Path, model: str) -> tuple[str, str]:
    """E5 expects prefixes but its files do not say so, hence the look at the presets."""
    for preset in PRESETS.values():
        if preset.query_prefix and Path(preset.model).name == Path(model).name:
            return preset.query_prefix, preset.document_prefix or ""
    config = read_json(folder / "config_sentence_transformers.json")
    prompts = {name: prompt for name, prompt in config.get("prompts", {}).items() if prompt}
    default = prompts.get(config.get("default_prompt_name"), "")
    document = next((prompts[name] for name in ("document", "passage", "corpus") if name in prompts), default)
    return prompts.get("query", default), document


def _pooling(folder: Path) -> str | None:
    modules = read_json(folder / "modules.json")
    if not modules:
        return "mean"  # what sentence-transformers adds to a bare transformer
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if kinds not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return None
    config = read_json(folder / modules[1]["path"] / "config.json")
    modes = [
        name.split("_")[2] for name, is_on in config.items() if name.startswith("pooling_mode_") and is_on
    ]
    mode = config.get("pooling_mode") or "+".join(modes)
    return mode if mode in ("mean", "cls") and config.get("include_prompt", True) else None

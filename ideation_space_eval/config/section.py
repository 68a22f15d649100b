"""What all sections of `ideation.toml` share: strict keys, and paths relative to the file."""

import glob
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from ideation_space_eval.errors import unknown

OUTPUTS = ("cache", "frozen", "history", "raw")  # their tables have the names that inputs often have


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(str(unknown("key", key, cls.model_fields)))
        return values

    def require_one(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"Give exactly one of {', '.join(keys)}.")


def base_folder(info: ValidationInfo) -> Path:
    return info.context["folder"] if info.context else Path.cwd()


def _matches(patterns: Any, info: ValidationInfo) -> list[Path]:
    folder = base_folder(info)
    paths = []
    for pattern in patterns if isinstance(patterns, list | tuple) else [patterns]:
        written = Path(str(pattern)).expanduser()
        # The name as written comes first: "papers [final].csv" is a file, not a pattern.
        found = [written] if (folder / written).exists() else _glob(written, folder)
        if not found:
            raise ValueError(f"Nothing matches {str(pattern)!r}. Paths are relative to {folder}.")
        paths += sorted(folder / name for name in found)
    return list(dict.fromkeys(paths))


def _glob(pattern: Path, folder: Path) -> list[str]:
    """`**/` spans any number of folders. Path.glob would refuse an absolute pattern."""
    is_deep = "**" in pattern.parent.parts
    found = glob.glob(str(pattern), root_dir=folder, recursive=is_deep)  # noqa: PTH207
    outputs = {folder / name for name in OUTPUTS}
    return [name for name in found if not is_deep or outputs.isdisjoint((folder / name).parents)]


def _match(pattern: Any, info: ValidationInfo) -> Path:
    paths = _matches(pattern, info)
    if len(paths) != 1:
        raise ValueError(f"'{pattern}' matches {len(paths)} paths. Name one.")
    return paths[0]


Files = Annotated[tuple[Path, ...], BeforeValidator(_matches)]
ExistingPath = Annotated[Path, BeforeValidator(_match)]

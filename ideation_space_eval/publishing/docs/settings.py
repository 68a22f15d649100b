"""The page on `ideation.toml`, from the declarations of its settings."""

import json
from collections.abc import Iterator
from typing import Any, get_args, get_origin

from ideation_space_eval.config import Config
from ideation_space_eval.config.section import Section
from ideation_space_eval.config.systems import EncoderSettings, SystemSettings
from ideation_space_eval.publishing.docs.markdown import markdown_table

CONFIGURATION = """# Configuration

Every key of `ideation.toml`. Only `[corpus]` is required. Paths are relative to the file and may be globs,
and a list of paths may be written as one. An unknown key is an error that names the nearest known one.
`NAME` is yours to choose, and such a section may be repeated. `make docs` writes this page from the settings.
"""

ENVIRONMENT = (
    ("`IDEATION_WORKSPACE`", "The workspace, where `--workspace` is not given; else the current folder."),
    ("`OPENAI_API_KEY`", "The key for paid calls."),
    ("`OPENAI_BASE_URL`", "The LLM's endpoint, where `llm.base_url` is not given."),
    ("`OPENREVIEW_USERNAME`, `OPENREVIEW_PASSWORD`", "An OpenReview account."),
    ("`OPENREVIEW_TOKEN`", "A token, in place of the account."),
    ("`SEMANTIC_SCHOLAR_API_KEY`", "Semantic Scholar's key, which is optional."),
    ("`PREFECT_API_URL`", "A Prefect server to run flows on."),
)
TYPES = {"string": "text", "boolean": "true or false", "object": "table"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def configuration() -> str:
    environment = markdown_table(("variable", "meaning"), ENVIRONMENT)
    secrets = "Secrets are read from the environment alone."
    return (
        "\n\n".join([CONFIGURATION.strip(), *_sections(Config), "## Environment", secrets, environment])
        + "\n"
    )


def _sections(section: type[Section], path: str = "", purpose: str = "") -> Iterator[str]:
    """A heading and a table of keys for `section`, then the same for each section within it."""
    inherited = EncoderSettings.model_fields if section is SystemSettings else {}
    schemas = section.model_json_schema()["properties"]
    rows, inner = [], []
    for key, field in section.model_fields.items():
        is_named = get_origin(field.annotation) is dict
        kind = get_args(field.annotation)[1] if is_named else field.annotation
        if isinstance(kind, type) and issubclass(kind, Section):
            name = f"{key}.NAME" if is_named else key
            inner.append((kind, f"{path}.{name}".lstrip("."), field.description or ""))
        elif key not in inherited:
            default = "required" if field.is_required() else _default(schemas[key].get("default"))
            rows.append([f"`{key}`", _type(schemas[key]), default, field.description or ""])
    yield f"## `[{path}]`" if path else "## Top level"
    if purpose:
        yield f"{purpose} It also takes every key of [`[encoder]`](#encoder)." if inherited else purpose
    yield markdown_table(("key", "type", "default", "meaning"), rows)
    for arguments in inner:
        yield from _sections(*arguments)


def _type(schema: dict[str, Any]) -> str:
    """A JSON schema, in words."""
    if "anyOf" in schema:
        return " or ".join(_type(option) for option in schema["anyOf"] if option.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(map(_default, schema.get("enum") or [schema["const"]]))
    if "prefixItems" in schema:
        return f"list of {len(schema['prefixItems'])}: {_type(schema['prefixItems'][0])}"
    if "items" in schema:
        return f"list: {_type(schema['items'])}"
    name = schema.get("format") or TYPES.get(schema["type"], schema["type"])
    bounds = [f"{sign} {schema[bound]:.12g}" for bound, sign in BOUNDS.items() if bound in schema]
    return f"{name} {', '.join(bounds)}".strip()


def _default(value: object) -> str:
    return "" if value in (None, [], {}) else f"`{json.dumps(value)}`"

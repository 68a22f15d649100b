"""Ideas to score for novelty, with the experts' scores where they are known."""

import json
import math
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.sources.corpus import NO_CUTOFF
from ideation_space_eval.sources.tabular.files import read_table
from ideation_space_eval.sources.tabular.layout import ROW, Layout
from ideation_space_eval.sources.tabular.sheet import Sheet
from ideation_space_eval.tables.declaration import NUMBER, TEXT

IDEAS = Layout(
    required={"idea_id": ("id",), "title": (), "abstract": ("text",)},
    optional={"date": ("cutoff", "deadline"), "novelty": (), "novelty_scores": ("ratings",)},
    keeps_others=True,
)
NO_DATE = f"Add one, set `cutoff` in this [ideas.*] section, or {NO_CUTOFF}"


def read_ideas(paths: Sequence[Path], default_cutoff: date | None, needs_dates: bool) -> pa.Table:
    def parse(sheet: Sheet) -> dict[str, Any]:
        ratings = _ratings(sheet)
        means = pa.array([fmean(scores) if scores else None for scores in ratings], NUMBER)
        return {
            "idea_id": sheet.ids("idea_id"),
            **sheet.title_and_abstract(),
            "date": sheet.dates("date", default_cutoff, NO_DATE if needs_dates else None),
            "novelty": pc.coalesce(sheet.numbers("novelty"), means),
            "ratings": pa.array(ratings, pa.list_(NUMBER)),
            "attributes": _attributes(sheet),
        }

    return read_table(paths, IDEAS, parse, ["idea_id"])


def _ratings(sheet: Sheet) -> list[list[float] | None]:
    ratings = []
    for at, cell in enumerate(sheet.lists("novelty_scores", r"[;|]|,?\s").to_pylist()):
        texts = list(filter(None, cell or ()))
        try:
            # Beside another score 2,5 is a decimal; alone it may be two scores.
            scores = [float(text.replace(",", ".") if len(texts) > 1 else text) for text in texts]
        except ValueError:
            scores = [math.nan]
        if not all(map(math.isfinite, scores)):
            raise sheet.fault(at, f"novelty_scores {';'.join(texts)[:80]!r} are not numbers like 3;2.5;4.")
        ratings.append(scores or None)
    return ratings


def _attributes(sheet: Sheet) -> pa.Array:
    names = sorted(set(sheet.cells.column_names) - {*IDEAS.required, *IDEAS.optional, ROW})
    if not names:
        return pa.nulls(len(sheet.cells), TEXT)
    rows = pa.table({name: sheet.text(name) for name in names}).to_pylist()
    filled = ({name: text for name, text in row.items() if text} for row in rows)
    return pa.array([json.dumps(row, ensure_ascii=False) if row else None for row in filled], TEXT)

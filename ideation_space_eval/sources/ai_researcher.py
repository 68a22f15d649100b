"""The ideas and reviews of Si, Yang and Hashimoto (arXiv 2409.04109), as those authors publish them."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import fmean
from typing import Any

from ideation_space_eval.errors import IdeationError

REVIEWS, MAPPING = "data_points_all_anonymized.json", "id_title_mapping.csv"
REPOSITORY = "https://github.com/NoviScl/AI-Researcher"
# By the study's condition: the folder of texts, and the Google Drive archive that holds it.
TEXTS = {
    "Human": ("Human_Ideas_Txt_Processed", "1Z2Nd7WNNks-eCoqUgPzx1_ovYqU8OiPx"),
    "AI": ("AI_AI_Ideas_Processed", "1AFjSUCTj4wL081R2b17nVuNSs7xvzh8F"),
}
# Five ideas' ids hold a stray space in the reviews. An exact join, as the paper's 93 suggest, loses them.
SUBSETS = {"paper": "joins_exactly=1"}
CONFOUNDS = ("written_by_ai",)


def read_ai_researcher(folders: Sequence[Path], cutoff: date | None) -> list[dict[str, Any]]:
    """Rows of `ideas`. The reranked condition is left out, since the release maps no text to its ids."""
    ratings, written_ids, names = _read_reviews(folders)
    texts = {condition: _read_texts(folders, condition) for condition in TEXTS}
    ideas, missing = [], defaultdict(list)
    for idea_id, name in names.items():
        condition = "AI" if name.endswith(".json") else "Human"
        if not (text := texts[condition].get(_key(name.removesuffix(".json")))):
            missing[condition].append(f"{idea_id} ({name})")
            continue
        flags = {"joins_exactly": idea_id in written_ids, "written_by_ai": condition == "AI"}
        scores = ratings.get(idea_id)
        ideas.append(
            {"idea_id": idea_id, "title": text[0], "abstract": text[1], "date": cutoff, "ratings": scores}
            | {"novelty": fmean(scores) if scores else None}
            | {"attributes": json.dumps({flag: str(int(is_set)) for flag, is_set in flags.items()})}
        )
    if missing:
        raise IdeationError("\n".join(_how_to_get(folders, *pair) for pair in missing.items()))
    return ideas


def _read_reviews(folders: Sequence[Path]) -> tuple[dict[str, list[float]], set[str], dict[str, str]]:
    """Each idea's scores, the ids as the reviews spell them, and each idea's title or file name."""
    found = [_find(folders, name) for name in (REVIEWS, MAPPING)]
    if not all(found):
        raise IdeationError(
            f"{REVIEWS} and {MAPPING} are not both under {_listed(folders)}. "
            f"Copy the folder reviews_ideation of {REPOSITORY} there."
        )
    ratings = defaultdict(list)
    try:
        reviews = json.loads(found[0][0].read_bytes())
        for idea_id, score in zip(reviews["idea_id"], reviews["novelty_score"], strict=True):
            ratings[idea_id.replace(" ", "")].append(float(score))
        with found[1][0].open(encoding="utf-8-sig", newline="") as file:
            names = {row["ID"].strip(): row["Title / Filename"].strip() for row in csv.DictReader(file)}
    except (ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        raise IdeationError(
            f"{found[0][0]} or {found[1][0]} is not as published ({error!r}). "
            f"Copy both from {REPOSITORY} again."
        ) from None
    return ratings, set(reviews["idea_id"]), names


def _read_texts(folders: Sequence[Path], condition: str) -> dict[str, tuple[str, str]]:
    """Titles and bodies. The mapping knows a person's idea by its title, and the model's by its file name."""
    texts = {}
    for folder in _find(folders, TEXTS[condition][0]):
        for path in sorted(folder.glob("[!.]*.txt")):
            first, _, body = path.read_text("utf-8-sig", errors="replace").strip().partition("\n")
            title = first.removeprefix("Title:").strip()
            if body.strip():
                texts[_key(path.stem if condition == "AI" else title)] = title, body.strip()
    return texts


def _how_to_get(folders: Sequence[Path], condition: str, ideas: Sequence[str]) -> str:
    folder, file_id = TEXTS[condition]
    advice = (
        f"The texts of {len(ideas)} {condition} ideas are missing, such as {ideas[0]}. Download "
        f"https://drive.google.com/file/d/{file_id} and unpack its {folder}/ under {_listed(folders)}."
    )
    if condition == "Human":
        advice += " A file's first line must be `Title:` and that title."
    return advice


def _find(folders: Sequence[Path], name: str) -> list[Path]:
    inside = (path for folder in folders for path in sorted(folder.rglob(name)))
    return [path for path in (*folders, *inside) if path.name == name]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _listed(folders: Sequence[Path]) -> str:
    return " or ".join(map(str, folders))

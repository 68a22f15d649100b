"""Made-up texts in the layout of the AI-Researcher study's archives, for the study's real ids."""

import csv


def write_texts(release, folder):
    """`release` holds the study's mapping. Titles differ from it in case and spacing, as people's do."""
    with (release / "id_title_mapping.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for number, row in enumerate(rows):
        name = row["Title / Filename"].strip()
        if name.endswith(".json"):
            path, title = folder / "AI_AI_Ideas_Processed" / name.replace(".json", ".txt"), f"Idea {number}"
        else:
            path, title = folder / "Human_Ideas_Txt_Processed" / f"Writer{number}.txt", f" {name.upper()}."
        path.parent.mkdir(parents=True, exist_ok=True)
        body = f"1. Problem Statement: A stand-in for {row['ID'].strip()}.\n\n6. Fallback Plan: None."
        path.write_text(f"Title: {title}\n\n{body}\n", encoding="utf-8")
    return folder

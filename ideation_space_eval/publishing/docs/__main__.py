from pathlib import Path

from ideation_space_eval.publishing.docs import pages

for file, text in pages().items():
    Path("docs", file).write_text(text, encoding="utf-8")

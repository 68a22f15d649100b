"""Each limit of docs/files.md is met quickly, and in little memory."""

import gzip
import json
import os
import subprocess
import sys
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.corpus import read_papers
from ideation_space_eval.sources.ideas import read_ideas
from ideation_space_eval.sources.tabular import files, lines

HEADER = b"qid,docno,score\n"
CAPPED = """
import pathlib, resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (800 << 20, 800 << 20))
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.novelty.position.idea_file import read_idea_file
from ideation_space_eval.sources.runs import read_run
for path in map(pathlib.Path, sys.argv[1:]):
    started = time.process_time()
    try:
        read_idea_file(path) if path.stem == "idea" else read_run([path])
    except IdeationError as error:
        print(time.process_time() - started, error)
"""
# Allocators and thread pools reserve address space by the core, which the cap would count.
FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1", "OMP_NUM_THREADS": "1"}


def packed(start, part, times):
    return pa.compress(start, "zstd", asbytes=True) + pa.compress(part, "zstd", asbytes=True) * times


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")
def test_oversized_files_are_refused_quickly_under_a_memory_cap(tmp_path):
    megabyte = b"a" * (1 << 20)
    cases = {
        "huge.csv": (HEADER, "holds more than 32 GB"),
        "bomb.zst": (packed(HEADER, b"q,a,1\n" * (1 << 20), 4000), "more than 500 times its size"),
        "row.csv.zst": (packed(HEADER, megabyte, 99), "longer than 16 MB"),
        "row.trec.zst": (packed(b"q Q0 a 1 1 me\n", megabyte, 99), "longer than 16 MB"),
        "row.jsonl.zst": (packed(b'{"qid": "', megabyte, 99), "longer than 16 MB"),
        "idea.pdf": (b"%PDF-1.7", "larger than 100 MiB"),
        "idea.txt": (b"A title", "over 1,000,000 bytes"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
        if not name.endswith(".zst"):
            os.truncate(tmp_path / name, 33 << 30)  # a sparse file, which takes no disk
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in cases)]
    finished = subprocess.run(command, capture_output=True, text=True, env=os.environ | FRUGAL)
    assert finished.returncode == 0, finished.stderr
    for line, (name, (_, cause)) in zip(finished.stdout.splitlines(), cases.items(), strict=True):
        assert name in line and cause in line and float(line.split()[0]) < 10


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_FILE_BYTES", "Split it"), ("ANY_RATIO_BYTES", "times its size")]
)
def test_a_file_counts_as_it_unpacks(tmp_path, monkeypatch, limit, message):
    paper = {"id": "a", "title": "T", "abstract": "A" * 1000}
    (tmp_path / "papers.gz").write_bytes(gzip.compress(f"{json.dumps(paper)}\n".encode() * 5000))
    pq.write_table(pa.Table.from_pylist([paper] * 5000), tmp_path / "papers.parquet")
    monkeypatch.setattr(lines, "MAX_PACKING_RATIO", 100)
    monkeypatch.setattr(lines, limit, 100_000)
    for path in tmp_path.iterdir():
        with pytest.raises(IdeationError, match=message):
            read_papers([path], False)


def test_records_that_each_bring_a_column_are_refused(tmp_path):
    records = ({"id": number, "title": "T", "abstract": "A", f"note {number}": 1} for number in range(1000))
    (tmp_path / "ideas").write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(IdeationError, match="row 998: there are more than 1,000 columns"):
        read_ideas([tmp_path / "ideas"], None, False)


def test_rows_that_exhaust_memory_are_named(tmp_path, monkeypatch):
    """Not under a real cap, where Arrow's CSV parser may abort before any error is raised."""
    (tmp_path / "papers.csv").write_text("id,title,abstract\na,T,A\n")
    monkeypatch.setattr(files, "_merge_repeats", Mock(side_effect=MemoryError))
    with pytest.raises(IdeationError, match="papers.csv do not fit in memory"):
        read_papers([tmp_path / "papers.csv"], False)

"""The mechanism under every reader, seen through the readers that use it."""

import bz2
import csv
import gzip
import io
import json
import lzma
from contextlib import suppress
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.corpus import read_papers
from ideation_space_eval.sources.id_lists import read_ids
from ideation_space_eval.sources.ideas import read_ideas
from ideation_space_eval.sources.labels import read_labels
from ideation_space_eval.sources.runs import read_novelty_scores, read_run
from ideation_space_eval.sources.submissions import read_submissions
from ideation_space_eval.sources.tabular import delimited, lines

CLEAN = "query_id,doc_id,score\nq1,007,0.5\nq1,2301.10000,-1.25\n"
ROWS = [("any", "q1", "007", 0.5), ("any", "q1", "2301.10000", -1.25)]


def saved(folder, content, name="file.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [folder / name]


def tuples(table):
    return [tuple(row.values()) for row in table.to_pylist()]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.strip(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "  "),
        "\ufeffQuery ID;Doc-ID;SCORE\r\nq1;007;0,5\r\nq1;2301.10000;-1,25\r\n",
        'My run,,\n\nscore,note,qid,docno\n"0,5","a, ""b""\nc",q1,007\n,,,\n \n\n-1.25,,q1,2301.10000\n',
        CLEAN + ",,\nTotal,,-0.75\nMean:,,\n",
        'A "try\n"of two\nqid,docno,score,note\nq1,007,0.5,"Quoted" word\nq1,2301.10000,-1.25,5" wide\n',
        "qid,docno,score,note\nq1,007,0.5,café\nq1,2301.10000,-1.25,\n".encode("cp1252"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "q1,007,0.5\nq1,2301.10000,-1.25\n",
        "\ufeff# A comment\nq1 Q0 007 1 0.5 mine and more\r\n\r\n q1\tQ0  2301.10000 2 -1.25e0 mine\r\n",
        "q1 Q0 007 1 0.5 mine\rq1 Q0 2301.10000 2 -1.25 mine\r",
        '\ufeff{"query_id": "q1", "doc_id": "007", "score": 0.5}\r\n\n'
        '{"Query_ID": "q1", "doc_id": 2301.10000, "score": "-1.25", "more": [1]}',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    assert tuples(read_run(saved(tmp_path, text))) == ROWS


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
def test_compressed_files_are_read_and_a_cut_one_is_refused(tmp_path, suffix, compress):
    data = compress(CLEAN.encode())
    assert tuples(read_run(saved(tmp_path, data, f"run.csv.{suffix}"))) == ROWS
    with pytest.raises(IdeationError, match="cannot be read"):
        read_run(saved(tmp_path, data[:-12], f"run.csv.{suffix}"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\nq2,a\n", "row 5 has 2 cells in place of 3"),
        ("Title\n\n" + CLEAN + " \n\nq2,a,high\n", "row 8: score 'high' is not a number"),
        (CLEAN + ",a,1\n,b,1\n", "row 4: query_id is blank.* 2 rows are like this"),
        (CLEAN + "#NAME?,a,1\n", r"row 4: query_id is '#NAME\?', a spreadsheet's error"),
        (CLEAN + "q2,a,-inf\n", "row 4: score is infinite"),
        (CLEAN + 'q2,a,"1,234"\n', "row 4: score '1,234' is ambiguous"),
        ("qid;docno;score\nq;a;0,5\nq;b;1.234\n", "row 3: score '1.234' is ambiguous"),
        (CLEAN + "q2," + "a" * 2001 + ",1\n", "row 4: doc_id is longer than 2,000 bytes"),
        (CLEAN.encode() + "q2,café,1\n".encode("cp1252"), "row 4 is not text in UTF-8"),
        (CLEAN.encode() + "q2,café\n".encode("cp1252"), "row 4 has 2 cells in place of 3.*UTF-8"),
        ('qid,docno,score,note\nq,a,1,"x\ny"\nq,b,1,"open\nq,c,1,\n', "row 4 opens a quote"),
        ('qid,docno,score,note\nq,a,1,"open\nq,b,1,\nq,c,1,"closed"\n', "row 2 opens a quote"),
        ('qid;docno;score\nq;"a;1\nq;"b";2\n', "row 2 opens a quote"),
        (b"q Q0 a 1 1 me\nq Q0 caf\xe9 2 1 me\n", "row 2 is not text in UTF-8"),
        (CLEAN.encode("utf-16"), "is not text in UTF-8. Save it as"),
        ("query_id,document_name,score\nq,a,1\n", "no column is named doc_id"),
        ("query_id,doc_id,score,Score\nq,a,1,2\n", "two columns are named score"),
        ("q 0 a 1 0.5 me\nq 0 b 2\n", "row 2 has 4 cells in place of 6"),
        ("q\ta\t1\nq\tb\t2\n", "Name the columns query_id, doc_id, score"),
        ('{"qid": 1, "docno": 2, "score": 3}\n\n{"qid": 1,', "row 3 is not a JSON object"),
        ('[{"qid": 1, "docno": 2, "score": 3}]', "row 1 is not a JSON object"),
        ('{"qid": 1, "docno": 2, "score": 3}\n{"other": 1}', "row 2: no column is named"),
        ("query_id,doc_id,score", "There are no rows in"),
        ("", "There are no rows in"),
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_fault_is_named_with_its_file_and_row(tmp_path, content, message):
    with pytest.raises(IdeationError, match=message) as error:
        read_run(saved(tmp_path, content))
    assert str(tmp_path / "file.csv") in str(error.value)


@pytest.mark.parametrize(
    "line", ["q,d{},1\n", "q Q0 d{} 1 1 me\n", '{{"qid": "q", "docno": {}, "score": 1}}\n']
)
def test_rows_are_counted_across_blocks(tmp_path, monkeypatch, line):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 100)
    monkeypatch.setattr(delimited, "MAX_ROW_BYTES", 100)
    body = "qid,docno,score\n" if line.startswith("q,") else "\n"
    body += "".join(line.format(number) + " \n" for number in range(50))
    assert len(read_run(saved(tmp_path, body))) == 50
    with pytest.raises(IdeationError, match="row 16 and .* row 102 both"):
        read_run(saved(tmp_path, body + line.replace("1", "2").format(7)))


def test_a_quoted_cell_may_span_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 20)
    text = 'id,title,abstract\na,T,"' + 'a ""line""\n' * 20
    assert read_papers(saved(tmp_path, text + '"\nb,T,A\n'), False)["paper_id"].to_pylist() == ["a", "b"]
    with pytest.raises(IdeationError, match="row 2 opens a quote"):
        read_papers(saved(tmp_path, text + "b,T,A\n"), False)


def test_a_total_is_left_out_aloud_but_an_id_spelt_like_one_stays(tmp_path, capsys):
    scores = read_novelty_scores(saved(tmp_path, "idea_id;score\nmean;0,5\nb;1\nTOTAL;1,5\n"))
    assert tuples(scores) == [("mean", 0.5), ("b", 1)]
    assert "row 4 sums up" in capsys.readouterr().err
    assert tuples(read_labels(saved(tmp_path, "total 0 7 1\n"))) == [("any", "total", "7", 1)]
    assert len(read_papers(saved(tmp_path, "id,title,abstract\nsum,,On sums\n"), False)) == 1


def test_identical_rows_merge_and_conflicting_ones_name_both_places(tmp_path):
    first = saved(tmp_path, CLEAN, "a.csv")
    assert tuples(read_run(first + saved(tmp_path, "q1 Q0 007 9 0.50 me", "b.trec"))) == ROWS
    with pytest.raises(
        IdeationError, match=r"a.csv, row 2 and .*b.trec, row 1 both .*'007' but differ in score"
    ):
        read_run(first + saved(tmp_path, "q1 Q0 007 9 0.6 me", "b.trec"))


def test_repeated_rows_are_compared_in_their_lists_too(tmp_path):
    text = "id,title,abstract,authors\n" + "a,T,A,Voss; Hale\n" * 2
    assert read_papers(saved(tmp_path, text), False)["authors"].to_pylist() == [["Voss", "Hale"]]
    with pytest.raises(IdeationError, match="row 2 and .* row 4 both .* differ in abstract, authors"):
        read_papers(saved(tmp_path, text + "a,T,B,Hale; Voss\n"), False)


def test_parquet_types_become_the_declared_ones(tmp_path):
    path = tmp_path / "papers.parquet"
    columns = {
        "id": [7],
        "title": pa.array(["T"]).dictionary_encode(),
        "abstract": [None],
        "published": pa.array([86_400 * 366], pa.timestamp("s", "UTC")),
        "authors": pa.array([["A", "B"]], pa.large_list(pa.string())),
    }
    pq.write_table(pa.table(columns), path)
    assert tuples(read_papers([path], True)) == [("7", "T", "", date(1971, 1, 2), ["A", "B"], None, None)]
    pq.write_table(pa.table(columns | {"id": [2301.10000]}), path)
    with pytest.raises(IdeationError, match="lose zeros. Save it as text"):
        read_papers([path], True)
    pq.write_table(pa.table(columns | {"title": [b"caf\xe9"]}), path)
    with pytest.raises(IdeationError, match="cannot be read: Invalid UTF8"):
        read_papers([path], True)


TEXTS = st.text('aé7 ,;"\t\n#', min_size=1, max_size=8).filter(lambda text: text == text.strip())


@given(st.dictionaries(TEXTS, TEXTS, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_csv_and_json_lines_give_back_what_was_written(tmp_path_factory, titles, delimiter):
    folder, table = tmp_path_factory.getbasetemp(), io.StringIO()
    header, rows = ("paper_id", "title", "abstract"), [(*row, "") for row in titles.items()]
    csv.writer(table, delimiter=delimiter).writerows([header, *rows])
    for text in table.getvalue(), "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows):
        assert tuples(read_papers(saved(folder, text), False).select(header)) == rows


SEEDS = [
    (read_run, CLEAN),
    (read_run, "q1 Q0 a 1 0.5 me\nq1 Q0 b 2 0.25 me\n"),
    (lambda paths: read_ids(*paths), 'id,note\n"a",x\nb,\n'),
    (lambda paths: read_papers(paths, True), "id,title,text,year,authors\n1,T,A,2020,\"['A', 'B']\"\n"),
    (read_labels, "q1;a;method;1\nq1;b;any;\n"),
    (lambda paths: read_ideas(paths, None, True), "id,title,text,date,ratings,x\n1,T,A,3 May 2020,1;2,y\n"),
    (
        lambda paths: read_submissions(paths, None, True),
        '{"id":1,"title":"T","text":"A","deadline":"2020-1-3","references":["r"],"reviews":[{"text":"t"}]}',
    ),
]
DAMAGE = st.sampled_from([b"", *(bytes([byte]) for byte in b'\n\r\t ,;"[]{}:-9e\\\0\xff')])


@pytest.mark.parametrize(("read", "text"), SEEDS)
@given(edits=st.lists(st.tuples(st.integers(0, 200), st.integers(0, 3), DAMAGE), min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, read, text, edits):
    data = bytearray(text.encode())
    for at, length, replacement in edits:
        data[at % len(data) : at % len(data) + length] = replacement
    with suppress(IdeationError):
        assert read(saved(tmp_path_factory.getbasetemp(), bytes(data))) is not None

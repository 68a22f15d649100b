import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.id_lists import read_ids
from ideation_space_eval.sources.ids import clean_ids, spelt_as_in
from ideation_space_eval.sources.limits import MAX_ID_BYTES


def test_every_spelling_of_an_arxiv_id_is_the_clean_id():
    spellings = [
        "arxiv:2301.00001",
        "arXiv:2301.00001",
        "arxiv:2301.00001v12",
        "2301.00001v2",
        "https://arxiv.org/abs/2301.00001",
        "http://www.arxiv.org/pdf/2301.00001v3.pdf",
        "arxiv.org/abs/2301.00001?context=cs",
        "https://doi.org/10.48550/arXiv.2301.00001",
    ]
    assert set(clean_ids(pa.array(spellings)).to_pylist()) == {"arxiv:2301.00001"}
    old = pa.array(["arXiv:math.GT/0309136v1", "https://arxiv.org/abs/astro-ph/0601001"])
    assert clean_ids(old).to_pylist() == ["arxiv:math/0309136", "arxiv:astro-ph/0601001"]


def test_other_ids_are_untouched():
    ids = [
        "2301.10000",
        "2301.1",
        "0704.0010",
        "007",
        "7",
        "docv2",
        "doi:10.1/V2",
        "https://x.org/2301.00001v2",
    ]
    assert clean_ids(pa.array(ids)).to_pylist() == ids


PIECES = st.sampled_from([*"v1./?#", "arXiv:", "2301.00001", "arxiv.org/abs/", "math", "/0309136", ".pdf"])


@given(st.lists(st.lists(PIECES, min_size=1, max_size=4).map("".join), min_size=1, max_size=20))
def test_cleaning_an_id_is_final_and_does_not_depend_on_the_others(ids):
    cleaned = clean_ids(pa.array(ids))
    assert clean_ids(cleaned) == cleaned
    assert cleaned.to_pylist() == [clean_ids(pa.array([text]))[0].as_py() for text in ids]


@pytest.mark.parametrize(
    "text",
    [
        "-s1\n007\n",
        "-s1 007",
        "ID\n-s1\n007",
        "\ufeff -s1 \r\n\r\n007\r\n-s1",
        '"-s1"\n"007"\n',
        "-s1,\n007,\n",
        "Seen in training\n\nID,\n-s1,\n007,\n",
        ",submission_id,title\n0,-s1,A title\n1,007,Another\n",
        '{"id": "-s1"}\n{"id": "007"}\n',
    ],
)
def test_a_list_of_ids_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "ids").write_text(text, "utf-8", newline="")
    assert read_ids(tmp_path / "ids") == ("-s1", "007")


@pytest.mark.parametrize(
    "ids",
    [(), ("O'Brien2020", "b"), ("a", "b", "id", "c"), ("doi:10.1002/(SICI)1097<1::AID>3.0.CO;2-9", "b")],
)
def test_a_plain_list_is_never_taken_for_a_table(tmp_path, ids):
    (tmp_path / "ids").write_text("\n".join(ids))
    assert read_ids(tmp_path / "ids") == ids


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a, b, c", "no column is named id"),
        (b"0,a\n1,b\n", "no column is named id"),
        (b'[\n  "a",\n  "b"\n]', "no column is named id"),
        ("a\nb".encode("utf-16"), "not text in UTF-8"),
        (b"a\n#NAME?\nb\n", "row 2: .* a spreadsheet.s error"),
        (b"a b\n\n#REF! c\n", "row 3: .* a spreadsheet.s error"),
        (b"a\n" + b"b" * (MAX_ID_BYTES + 1), "row 2: id is longer"),
        (b"'a'\n'b'\n", "no column is named id"),
    ],
)
def test_a_list_whose_ids_would_be_missed_is_refused(tmp_path, content, message):
    (tmp_path / "ids").write_bytes(content)
    with pytest.raises(IdeationError, match=message):
        read_ids(tmp_path / "ids")


def test_an_id_takes_the_known_spelling_only_if_its_own_is_unknown():
    known = pa.array(["2301.00001", "arxiv:2301.00002", "2301.00003", "arxiv:2301.00003"])
    ids = pa.chunked_array([["arxiv:2301.00001", "2301.00002", "2301.00003", "2301.00004", "7"]])
    assert spelt_as_in(ids, known).to_pylist() == [
        "2301.00001",
        "arxiv:2301.00002",
        "2301.00003",
        "2301.00004",
        "7",
    ]

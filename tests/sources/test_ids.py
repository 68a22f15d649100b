import pyarrow as pa

from ideation_space_eval.sources.ids import clean_ids, spelt_as_in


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

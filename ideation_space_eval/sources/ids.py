"""Ids are text, and are left as written. Only the many spellings of an arXiv id are made one."""

import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = r"(?:(\d{4}\.\d{4,5})|([a-z-]+)(?:\.[a-z]{2})?(/\d{7}))"
_PREFIX = (
    r"(?:arxiv: ?|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/"
    r"|(?:doi:|https?://(?:dx\.)?doi\.org/)?10\.48550/arxiv\.)"
)
_SUFFIX = r"(?:v\d+)?(?:\.pdf)?/?(?:[?#].*)?"
_ANY_SPELLING = rf"(?i)^{_PREFIX}?{_NUMBER}{_SUFFIX}$"
# A bare 2301.10000 may be any collection's id; a prefix or a version shows that it is arXiv's.
_SURE_SPELLING = rf"(?i)^(?:{_PREFIX}{_NUMBER}{_SUFFIX}|{_NUMBER}v\d+)$"

type Texts = pa.Array | pa.ChunkedArray


def arxiv_ids(texts: Texts) -> Texts:
    """The bare arXiv id that each text spells, or null."""
    bare = pc.replace_substring_regex(texts, _ANY_SPELLING, r"\1\2\3")
    return pc.if_else(pc.match_substring_regex(texts, _ANY_SPELLING), bare, None)


def clean_ids(ids: Texts) -> Texts:
    """An arXiv id with a prefix, a version or as a URL becomes `arxiv:2301.00001`."""
    is_clean = pc.match_substring_regex(ids, r"^(?:arxiv:[\d.]+|[^vV]*)$")
    if pc.all(is_clean, min_count=0).as_py():
        return ids
    others = pc.unique(ids.filter(pc.invert(is_clean)))
    spellings = others.filter(pc.match_substring_regex(others, _SURE_SPELLING))
    cleaned = pc.binary_join_element_wise("arxiv:", arxiv_ids(spellings), "")
    return pc.coalesce(cleaned.take(pc.index_in(ids, spellings)), ids)


def spelt_as_in(ids: Texts, known: Texts) -> Texts:
    """`ids`, with `2301.00001` for `arxiv:2301.00001`, or the reverse, where only that is among `known`."""
    distinct = pc.unique(ids)
    arxiv = distinct.filter(pc.match_substring_regex(distinct, rf"(?i)^(?:arxiv:)?{_NUMBER}$"))
    others = pc.if_else(
        pc.starts_with(arxiv, "arxiv:"),
        pc.utf8_slice_codeunits(arxiv, len("arxiv:")),
        pc.binary_join_element_wise("arxiv:", arxiv, ""),
    )
    if not len(arxiv) or not pc.any(pc.is_in(known, others)).as_py():
        return ids
    is_respelt = pc.and_not(pc.is_in(others, known), pc.is_in(arxiv, known))
    return pc.coalesce(others.filter(is_respelt).take(pc.index_in(ids, arxiv.filter(is_respelt))), ids)


def respelt_pairs(pairs: pa.Table, known: Texts, value: str) -> pa.Table:
    """Labels or results with `doc_id` spelt as in `known`. A pair that then repeats keeps its top `value`."""
    doc_ids = spelt_as_in(pairs["doc_id"], known)
    if doc_ids.equals(pairs["doc_id"]):
        return pairs
    pairs = pairs.drop_columns("doc_id").append_column("doc_id", doc_ids)
    groups = pairs.group_by([name for name in pairs.column_names if name != value])
    return groups.aggregate([(value, "max")]).rename_columns({f"{value}_max": value})

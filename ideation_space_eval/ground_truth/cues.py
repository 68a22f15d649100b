"""What the evidence labeller knows of a candidate: how the body cites it and what reviewers say.

Nothing here reads either paper's title or abstract: a retrieval system would be marking its own work.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Feature: the column searched, and the pattern that any of a candidate's passages may show.
CUES = {
    "in_related_work": ("sections", r"related|prior work|previous work|literature"),
    "in_experiments": ("sections", r"experiment|result|evaluat"),
    "in_framing": ("sections", r"related|introduction"),
    "is_described": ("passages", r"\b(propos|introduc|show|found|prove|demonstrat|stud(y|ie)|observ)"),
    "is_called_a_method": ("passages", r"method|approach|algorithm|works?\b|studies"),
    "is_contrasted": (
        "contexts",
        r"unlike|in contrast|differ(s|ent) from|our (work|method|approach)|closest",
    ),
    "is_criticised": ("contexts", r"however|limit|fail|suffer|lack"),
}
# The same, for the share of a candidate's passages that show the pattern.
SHARES = {
    "among_applications": ("passages", r"application|success|such as|e\.g\.|various|widely|remarkable"),
}
_CITATION = r"(19|20)\d\d|\[\d"


def evidence_features(candidates: pa.Table, submissions: pa.Table, papers: pa.Table) -> pd.DataFrame:
    """One row per candidate, in order. What the body would tell is NaN for a submission without passages."""
    rows = pc.index_in(candidates["query_id"], submissions["submission_id"])
    citing = submissions.select(["dataset", "deadline"]).take(rows)
    published = papers["published"].take(pc.index_in(candidates["doc_id"], papers["paper_id"]))
    query = candidates["query_id"].to_pandas()
    days = pc.days_between(published, citing["deadline"]).to_pandas()
    age = np.log1p(days.clip(lower=0) / 365)
    dated = published.cast(pa.int32()).to_pandas()
    stock = _stock(candidates, citing["dataset"], submissions["dataset"])
    listed = pd.DataFrame(
        {
            "age": age,
            "age_rank": dated.groupby(query).rank(pct=True, ascending=False),
            "stock": stock,
            "pool_size": np.log(query.groupby(query).transform("size").clip(lower=15)),
            "review_sentences": np.log1p(pc.list_value_length(candidates["review_sentences"]).to_pandas()),
            "is_cited_in_review": [
                any(how != "name" for how in found) for found in candidates["named_by"].to_pylist()
            ],
        }
    )
    return listed.join(_from_body(candidates, listed)).astype(float)


def _stock(candidates: pa.Table, datasets: pa.ChunkedArray, all_datasets: pa.ChunkedArray) -> pd.Series:
    """How widely the dataset's other submissions cite the paper: everyone cites the optimiser."""
    pairs = candidates.select(["doc_id", "is_cited"]).append_column("dataset", datasets).to_pandas()
    others = pairs.groupby(["dataset", "doc_id"])["is_cited"].transform("sum") - pairs["is_cited"]
    sizes = pairs["dataset"].map(all_datasets.to_pandas().value_counts()).astype(float)
    # Among a dozen submissions one shared reference is chance, so a small dataset counts as a larger one.
    return np.log1p(200 * others / sizes.clip(lower=300))


def _from_body(candidates: pa.Table, listed: pd.DataFrame) -> pd.DataFrame:
    query = candidates["query_id"].to_pandas()
    counts = pc.list_value_length(candidates["passages"]).to_numpy()
    owners = np.repeat(np.arange(len(candidates)), counts)

    def each(column: str) -> pa.ChunkedArray:
        return pc.list_flatten(candidates[column])

    def per_candidate(values: object, how: str) -> pd.Series:
        grouped = pd.Series(np.asarray(values, float)).groupby(owners)
        return grouped.agg(how).reindex(listed.index, fill_value=0)

    features = pd.DataFrame(
        {
            name: per_candidate(pc.match_substring_regex(each(column), pattern, ignore_case=True), how)
            for cues, how in ((CUES, "max"), (SHARES, "mean"))
            for name, (column, pattern) in cues.items()
        }
    )
    mentions = pd.Series(np.log1p(counts))
    places = each("places").to_numpy()
    features["mentions"] = mentions - mentions.groupby(query).transform("mean")
    features["mentions_of_stock"] = mentions * listed["stock"]
    features["is_framed_and_tested"] = features.pop("in_framing") * features["in_experiments"]
    features["in_opening"] = per_candidate(np.exp(-places / 3), "mean")
    features["company"] = per_candidate(np.log(each("company").to_numpy()), "min")
    features["crowding"] = per_candidate(
        np.log1p(pc.count_substring_regex(each("passages"), _CITATION)), "mean"
    )
    # Papers cited in one sentence tend to be of one kind, so each says something of the others.
    sentences = [query.to_numpy()[owners], places]
    for name, values in (("mentions", mentions), ("age", listed["age"]), ("stock", listed["stock"])):
        centred = pd.Series((values - values.groupby(query).transform("mean")).to_numpy()[owners])
        together = centred.groupby(sentences)
        others = (together.transform("sum") - centred) / together.transform("size")
        features[f"neighbours_{name}"] = per_candidate(others, "mean")
    return features.where(mentions.groupby(query).transform("max") > 0)

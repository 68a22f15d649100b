"""Files that one step leaves for another. They are no declared tables, and so are not published."""

LABELS = "labels.parquet"  # any labeller's relation, query_id, doc_id and relevance, before the leak rules
RESULTS = "results.parquet"  # an imported run, before the leak rules
POOL = "pool.parquet"  # the query_id and doc_id of systems' top results, to be judged

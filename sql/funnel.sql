-- Grain: one row per dataset, label set and step. Shows how submissions and references become ground truth.
-- dataset: The name of a `[submissions.*]` section.
-- label_set: The label set; null for the steps that all label sets share.
-- unit: What is counted: `pairs` of a submission and a paper, or `submissions`.
-- step: The step's place on the way, from 1.
-- stage: What is left at this step.
-- n: How many. Labels from files, or of a pool, need not be among the candidates.
with labelled as (
    select dataset, label_set, query_id, max(relevance) > 0 as is_relevant
    from qrels
    join submissions on submission_id = query_id
    group by dataset, label_set, query_id, doc_id
),
cited as (
    select dataset, submission_id, paper_id
    from submission_references
    join submissions using (submission_id)
),
pooled as (
    select dataset, query_id from candidates join submissions on submission_id = query_id
),
steps (dataset, label_set, unit, step, stage, n) as (
    select dataset, null::varchar, 'submissions', 1, 'read', count(*) from submissions group by dataset
    union all
    select dataset, null, 'submissions', 2, 'with references', count(distinct submission_id)
    from cited group by dataset
    union all
    select dataset, null, 'submissions', 3, 'with candidates', count(distinct query_id)
    from pooled group by dataset
    union all
    select dataset, label_set, 'submissions', 4, 'labelled', count(distinct query_id)
    from labelled group by dataset, label_set
    union all
    select dataset, label_set, 'submissions', 5, 'with a relevant paper',
        count(distinct query_id) filter (is_relevant)
    from labelled group by dataset, label_set
    union all
    select dataset, label_set, 'submissions', 6, 'scored', count(distinct query_id)
    from query_scores semi join submissions on submission_id = query_id
    group by dataset, label_set
    union all
    select dataset, null, 'pairs', 1, 'references', count(*) from cited group by dataset
    union all
    select dataset, null, 'pairs', 2, 'found in the corpus', count(paper_id) from cited group by dataset
    union all
    select dataset, null, 'pairs', 3, 'candidates', count(*) from pooled group by dataset
    union all
    select dataset, label_set, 'pairs', 4, 'labelled', count(*) from labelled group by dataset, label_set
    union all
    select dataset, label_set, 'pairs', 5, 'relevant', count(*) filter (is_relevant)
    from labelled group by dataset, label_set
)
select dataset, label_set, unit, step, stage, n
from steps
order by dataset, unit desc, label_set nulls first, step

-- Grain: one row per dataset, stage, kind of item and reason. Shows where things dropped out, and why.
-- dataset: The dataset; null for what belongs to none, such as a paper of the corpus.
-- item: What kind of thing dropped out.
-- stage: Where, with the label set or system concerned.
-- reason: Why.
-- n_dropped: How many.
-- n_read: How many submissions, ideas or references the dataset has; null for other kinds.
with totals as (
    select dataset, 'submission' as item, count(*) as n_read from submissions group by dataset
    union all
    select dataset, 'idea', count(*) from ideas group by dataset
    union all
    select dataset, 'reference', count(*)
    from submission_references
    join submissions using (submission_id)
    group by dataset
)
select dataset, item, stage, reason, count(*) as n_dropped, n_read
from dropouts
left join totals using (dataset, item)
group by dataset, item, stage, reason, n_read
order by dataset, item, n_dropped desc, stage, reason

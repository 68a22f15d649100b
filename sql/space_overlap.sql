-- Grain: one row per dataset, K and pair of spaces: how many of a query's nearest papers the two share.
-- dataset: The submissions. No labels are read, so all count that both spaces answer.
-- k: The number of neighbours: 10, 30 or 90, where the runs are that deep.
-- space: A facet, a transition, or the whole text as `dense` or `trained`.
-- other: Another.
-- overlap: The mean share of neighbours in both lists: 1 for one space under two names, near 0 for unrelated ones.
-- ci_low: The lower end of the 95% interval, by the normal approximation; null for one query.
-- ci_high: Its upper end.
-- n_queries: The number of queries in the mean.
with spaces (place, system) as (
    values
        (1, 'problem'), (2, 'method'), (3, 'findings'),
        (4, 'problem-method'), (5, 'method-findings'),
        (6, 'dense'), (7, 'trained')
),
neighbours as (
    select place, system, query_id, k, list(doc_id) as doc_ids
    from runs
    join spaces using (system)
    join (values (10), (30), (90)) as depths (k) on rank <= k
    where relation = 'any' and k <= (select max(rank) from runs)
    group by place, system, query_id, k
),
shares as (
    select
        query_id, k, one.place, other.place as other_place, one.system as space, other.system as other,
        len(list_intersect(one.doc_ids, other.doc_ids)) / greatest(len(one.doc_ids), len(other.doc_ids)) as share
    from neighbours as one
    join neighbours as other using (query_id, k)
    where one.place < other.place
),
means as (
    select
        dataset, k, place, other_place, space, other,
        avg(share) as overlap,
        1.96 * stddev_samp(share) / sqrt(count(*)) as margin,
        count(*) as n_queries
    from shares
    join submissions on submission_id = query_id
    group by dataset, k, place, other_place, space, other
)
select
    dataset, k, space, other, overlap,
    if(overlap - margin < 0, 0, overlap - margin) as ci_low,
    if(overlap + margin > 1, 1, overlap + margin) as ci_high,
    n_queries
from means
order by dataset, k, place, other_place

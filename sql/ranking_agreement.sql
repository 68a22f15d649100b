-- Grain: one row per dataset, relation, measure, K and ordered pair of label sets: whether they rank the systems alike.
-- dataset: The submissions that the systems were scored on.
-- relation: The respect in which papers are relevant.
-- label_set: One label set.
-- reference: The other.
-- measure: What the systems are ranked by.
-- k: The number of papers returned.
-- n_queries: The queries that both label sets score. Only these count, so that the labels alone differ.
-- n_systems: The systems that are ranked.
-- tau: Kendall's tau-b; null if either label set ties all systems.
with means as (
    select
        dataset, relation, ours.label_set, theirs.label_set as reference, measure, k, system,
        count(*) as n_queries,
        -- Rounded, or the order of a sum could break a tie.
        round(favg(ours.value), 12) as our_mean,
        round(favg(theirs.value), 12) as their_mean
    from query_scores as ours
    join query_scores as theirs using (dataset, relation, system, query_id, measure, k)
    where ours.label_set <> theirs.label_set
    group by dataset, relation, ours.label_set, theirs.label_set, measure, k, system
),
orders as (
    select
        dataset, relation, label_set, reference, measure, k, one.system, one.n_queries,
        sign(one.our_mean - other.our_mean) as our_order,
        sign(one.their_mean - other.their_mean) as their_order
    from means as one
    join means as other using (dataset, relation, label_set, reference, measure, k)
)
select
    dataset, relation, label_set, reference, measure, k,
    min(n_queries) as n_queries,
    count(distinct system) as n_systems,
    sum(our_order * their_order) / nullif(sqrt(sum(abs(our_order)) * sum(abs(their_order))), 0) as tau
from orders
group by dataset, relation, label_set, reference, measure, k
order by dataset, relation, label_set, reference, measure, k

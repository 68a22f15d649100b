-- Grain: one row per dataset, label set, relation, system, displayed K and measure, by the paper's recipe.
-- dataset: The submissions.
-- label_set: The labels, read as binary.
-- relation: `any`, either of the two transitions, or `transition` for papers that are relevant to one or both.
-- system: As in `paper_runs`.
-- k: The K that the paper displays. It is left out where the runs are not that deep.
-- k_per_index: How many papers each of the system's indexes returns.
-- measure: `recall`, `hit_rate`, or `ndcg` whose ideal list is no longer than the list returned.
-- value: The mean over the leaderboard's queries.
-- ci_low: The lower end of the 95% interval, by the normal approximation; null for one query.
-- ci_high: Its upper end.
-- n_queries: The number of queries in the mean.
-- n_returned: The mean length of the list, which for a union is at most K.
with relations (relation, labelled_as) as (
    values
        ('any', 'any'),
        ('problem_method', 'problem_method'),
        ('method_findings', 'method_findings'),
        ('transition', 'problem_method'),
        ('transition', 'method_findings')
),
depths as (
    select k from (values (9), (30), (90)) as displayed (k)
    where k <= (select max(k) from retrieval_leaderboard)
),
relevant as (
    select distinct label_set, relations.relation, query_id, doc_id
    from qrels
    join relations on labelled_as = qrels.relation
    where relevance > 0
),
totals as (
    select label_set, relation, query_id, count(*) as n_relevant
    from relevant
    group by label_set, relation, query_id
),
-- Taken from the scores, so that the leaderboard's rules on training queries hold here too.
asked as (
    select distinct dataset, label_set, relations.relation, system as scored_as, query_id
    from query_scores
    join relations on labelled_as = query_scores.relation
    where measure = 'recall' and k = (select min(k) from retrieval_leaderboard)
),
lists as not materialized (
    select system, scored_as, n_indexes, relation as run, query_id, doc_id, index_rank, rank from paper_runs
),
lengths as (
    select system, scored_as, n_indexes, run, query_id, k, count(*) as n_returned
    from lists
    join depths on index_rank * n_indexes <= k
    group by system, scored_as, n_indexes, run, query_id, k
),
answers as (
    select system, scored_as, n_indexes, relation, if(bool_or(run = relation), relation, 'any') as run
    from (select distinct system, scored_as, n_indexes, run from lengths) as own
    cross join (select distinct relation from relations) as wanted
    group by system, scored_as, n_indexes, relation
),
hits as (
    select label_set, relation, system, run, query_id, k, count(*) as n_hits, sum(1 / log2(rank + 1)) as gain
    from lists
    join relevant using (query_id, doc_id)
    join depths on index_rank * n_indexes <= k
    group by label_set, relation, system, run, query_id, k
),
ideals as (
    select n_ideal, sum(1 / log2(n_ideal + 1)) over (order by n_ideal) as ideal_gain
    from generate_series(1, 90) as ranks (n_ideal)
),
per_query as (
    select
        dataset, label_set, relation, system, k, k // n_indexes as k_per_index,
        coalesce(n_returned, 0) as n_returned,
        coalesce(n_hits / n_relevant, 0) as recall,
        coalesce(gain / ideal_gain, 0) as ndcg,
        (n_hits is not null)::double as hit_rate
    from asked
    join answers using (scored_as, relation)
    join totals using (label_set, relation, query_id)
    cross join depths
    left join lengths using (system, scored_as, n_indexes, run, query_id, k)
    left join hits using (label_set, relation, system, run, query_id, k)
    left join ideals on n_ideal = least(n_relevant, n_returned)
),
means as (
    select
        dataset, label_set, relation, system, k, k_per_index, measure,
        avg(score) as value,
        1.96 * stddev_samp(score) / sqrt(count(*)) as margin,
        count(*) as n_queries,
        avg(n_returned) as n_returned
    from per_query unpivot (score for measure in (recall, ndcg, hit_rate))
    group by dataset, label_set, relation, system, k, k_per_index, measure
)
select
    dataset, label_set, relation, system, k, k_per_index, measure, value,
    if(value - margin < 0, 0, value - margin) as ci_low,
    if(value + margin > 1, 1, value + margin) as ci_high,
    n_queries, n_returned
from means
order by dataset, label_set, relation, system, k, measure

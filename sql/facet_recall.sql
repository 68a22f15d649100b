-- Grain: one row per dataset, label set, K and relation: each facet's recall, to show whether a space finds its own kind.
-- dataset: The submissions.
-- label_set: The labels.
-- k: The number of papers returned.
-- relation: The respect in which the papers are relevant.
-- problem: The mean recall of the problem space; null if it has not run.
-- method: That of the method space.
-- findings: That of the findings space.
-- dense: That of the whole text.
-- own_lead: For a relation that is a facet, the recall of its own space less the mean of the other two.
-- ci_low: The lower end of that lead's paired 95% interval, by the normal approximation.
-- ci_high: Its upper end.
-- n_queries: The number of queries with a relevant paper for the relation.
with per_query as (
    select
        dataset, label_set, k, relation,
        max(value) filter (system = 'problem') as problem,
        max(value) filter (system = 'method') as method,
        max(value) filter (system = 'findings') as findings,
        max(value) filter (system = 'dense') as dense,
        max(value) filter (system = relation) as own
    from query_scores
    where measure = 'recall' and system in ('problem', 'method', 'findings', 'dense')
    group by dataset, label_set, k, relation, query_id
    having bool_or(system <> 'dense')
),
leads as (
    select
        dataset, label_set, k, relation, problem, method, findings, dense,
        own - (problem + method + findings - own) / 2 as own_lead
    from per_query
)
select
    dataset, label_set, k, relation,
    avg(problem) as problem,
    avg(method) as method,
    avg(findings) as findings,
    avg(dense) as dense,
    avg(leads.own_lead) as own_lead,
    avg(leads.own_lead) - 1.96 * stddev_samp(leads.own_lead) / sqrt(count(*)) as ci_low,
    avg(leads.own_lead) + 1.96 * stddev_samp(leads.own_lead) / sqrt(count(*)) as ci_high,
    count(*) as n_queries
from leads
group by dataset, label_set, k, relation
order by dataset, label_set, k, list_position(['any', 'problem', 'method', 'findings'], relation), relation

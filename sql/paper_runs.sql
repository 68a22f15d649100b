-- Grain: one row per paper returned, with the paper's unfilled unions in place of `facet-union` and `transitions`.
-- system: A system with a single list, or a union of such systems. A union needs all of its parts to have run.
-- scored_as: The system whose queries it shares.
-- n_indexes: The number of lists that it unites.
-- relation: As in `runs`.
-- query_id: The submission.
-- doc_id: The paper.
-- index_rank: Its best rank in any of those lists. At a displayed K it is returned if this is at most K // n_indexes.
-- rank: Its place when the lists take turns and repeats are skipped.
with parts (system, n_indexes, turn, part) as (
    values
        ('facet-union (unfilled)', 3, 1, 'problem'),
        ('facet-union (unfilled)', 3, 2, 'method'),
        ('facet-union (unfilled)', 3, 3, 'findings'),
        ('transitions (unfilled)', 2, 1, 'problem-method'),
        ('transitions (unfilled)', 2, 2, 'method-findings')
),
unions as (
    select system, n_indexes, turn, part, min(part) over (partition by system) as scored_as
    from parts
    where part in (select system from systems)
    qualify count(*) over (partition by system) = n_indexes
),
united as (
    select
        unions.system, scored_as, n_indexes, relation, query_id, doc_id,
        min(rank) as index_rank,
        min(rank * n_indexes + turn) as place
    from runs
    join unions on part = runs.system
    where relation = 'any'
    group by unions.system, scored_as, n_indexes, relation, query_id, doc_id
)
select system, system as scored_as, 1 as n_indexes, relation, query_id, doc_id, rank as index_rank, rank
from runs
where system not in ('facet-union', 'transitions')
union all
select
    system, scored_as, n_indexes, relation, query_id, doc_id, index_rank,
    row_number() over (partition by system, query_id order by place)
from united

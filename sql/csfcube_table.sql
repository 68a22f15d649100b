-- Grain: one row per system on CSFCube, best first, in points out of 100 as that benchmark's tables have them.
-- system: A retrieval system, `asked-facet`, `specter-released`, or the best published figure that we know.
-- ndcg_20_percent: NDCG%20 over all facets, the benchmark's main figure.
-- ci_95: Its 95% interval.
-- against_specter: Its difference from the released SPECTER run, with the paired 95% interval.
-- background: NDCG%20 on the background queries.
-- method: The same on the method queries.
-- result: The same on the result queries.
-- map: Mean average precision over all facets.
with by_facet as (
    select
        system,
        max(value) filter (facet = 'background' and measure = 'ndcg_20_percent') as background,
        max(value) filter (facet = 'method' and measure = 'ndcg_20_percent') as method,
        max(value) filter (facet = 'result' and measure = 'ndcg_20_percent') as result,
        max(value) filter (facet = 'all' and measure = 'map') as map
    from csfcube_leaderboard
    group by system
),
measured as (
    select
        system,
        (100 * value)::decimal(5, 2) as ndcg_20_percent,
        printf('%.1f to %.1f', 100 * ci_low, 100 * ci_high) as ci_95,
        printf('%+.1f (%+.1f to %+.1f)', 100 * difference, 100 * difference_low, 100 * difference_high)
            as against_specter,
        (100 * background)::decimal(5, 2) as background,
        (100 * method)::decimal(5, 2) as method,
        (100 * result)::decimal(5, 2) as result,
        (100 * map)::decimal(5, 2) as map
    from csfcube_leaderboard
    join by_facet using (system)
    where facet = 'all' and measure = 'ndcg_20_percent'
)
from measured
union all by name
select 'best published (quoted, not run)' as system, 61.8 as ndcg_20_percent
where exists (from measured)
order by ndcg_20_percent desc, system

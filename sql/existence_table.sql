-- Grain: one row per scorer, best first: its AUROC at telling an existing idea from a new one, over all datasets.
-- scorer: A novelty scorer. `match` is the one that `ideation position` uses.
-- n_pairs: The number of submissions with a rewritten version.
-- all_pairs: The AUROC on all of them, with its 95% interval.
-- lowest_third: The same on the third that share fewest words with their version; null with too few pairs.
-- middle_third: The same on the middle third.
-- highest_third: The same on the third that share most.
with cells as (
    select scorer, overlap, auroc, n_pairs, printf('%.3f (%.3f to %.3f)', auroc, ci_low, ci_high) as cell
    from existence_leaderboard
    where dataset = '(all)'
)
select
    scorer,
    max(n_pairs) as n_pairs,
    max(cell) filter (overlap = '(all)') as all_pairs,
    max(cell) filter (overlap = 'lowest') as lowest_third,
    max(cell) filter (overlap = 'middle') as middle_third,
    max(cell) filter (overlap = 'highest') as highest_third
from cells
group by scorer
order by max(auroc) filter (overlap = '(all)') desc, scorer

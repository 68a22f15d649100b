-- Grain: one row per dataset of ideas and scorer: the paper's novelty table, with its own figures below ours.
-- dataset: The ideas of our rows. The paper's are 93 of the AI-Researcher study.
-- corpus: Whose prior work the row is from. Rows of different corpora cannot be compared.
-- scorer: Ours, or the paper's.
-- pearson: The correlation with the experts' mean. † marks a figure from summaries of the paper.
-- spearman: The same for ranks.
-- ci_95: The 95% interval of Pearson's.
-- n_ideas: The number of rated ideas.
with cells as (
    select
        dataset, 'ours' as corpus, scorer, measure, n_ideas,
        coalesce(printf('%.3f', value), 'undefined') as printed,
        printf('%.3f to %.3f', ci_low, ci_high) as ci_95
    from novelty_leaderboard
    union all by name
    select dataset, 'the paper''s: not comparable' as corpus, system as scorer, measure, printed
    from (select distinct dataset from novelty_leaderboard) as boards
    join paper_figures on task = 'novelty'
)
select
    dataset, corpus, scorer,
    max(printed) filter (measure = 'pearson') as pearson,
    max(printed) filter (measure = 'spearman') as spearman,
    max(ci_95) filter (measure = 'pearson') as ci_95,
    max(n_ideas) as n_ideas
from cells
group by dataset, corpus, scorer
order by dataset, corpus, scorer

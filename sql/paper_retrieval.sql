-- Grain: one row per dataset, label set, relation and system: the paper's retrieval tables, with its own figures below ours.
-- dataset: The submissions.
-- label_set: The labels of our rows.
-- relation: `any` for the paper's main table, `transition` for that of the transitions, or one transition alone.
-- corpus: Whose corpus and labels the row is from. Rows of different corpora cannot be compared.
-- system: Ours as in `paper_runs`, or the paper's.
-- k_per_index: How many papers each index returns at the displayed K of 9, 30 and 90.
-- recall_9: Recall at the displayed K of 9. † marks a figure from summaries of the paper.
-- recall_30: The same at 30.
-- recall_90: The same at 90.
-- ndcg_9: The paper's nDCG at the displayed K of 9.
-- ndcg_30: The same at 30.
-- ndcg_90: The same at 90.
-- hit_rate_9: Hit Rate at the displayed K of 9.
-- hit_rate_30: The same at 30.
-- hit_rate_90: The same at 90.
-- ci_95: The 95% interval of the paper's main figure: Recall@30 for `any`, else Hit Rate@30.
-- n_queries: The number of queries in our means.
with ours as (
    select
        dataset, label_set, relation, 'ours' as corpus, system, k, k_per_index, measure, n_queries,
        printf('%.3f', value) as printed,
        printf('%.3f to %.3f', ci_low, ci_high) as ci_95
    from paper_scores
),
cells as (
    from ours
    union all by name
    select dataset, label_set, relation, 'the paper''s: not comparable' as corpus, system, k, measure, printed
    from (select distinct dataset, label_set, relation from ours) as boards
    join paper_figures
        on task = case relation when 'any' then 'retrieval' when 'transition' then 'transitions' end
)
select
    dataset, label_set, relation, corpus, system,
    string_agg(k_per_index, ' / ' order by k) filter (measure = 'recall') as k_per_index,
    max(printed) filter (measure = 'recall' and k = 9) as recall_9,
    max(printed) filter (measure = 'recall' and k = 30) as recall_30,
    max(printed) filter (measure = 'recall' and k = 90) as recall_90,
    max(printed) filter (measure = 'ndcg' and k = 9) as ndcg_9,
    max(printed) filter (measure = 'ndcg' and k = 30) as ndcg_30,
    max(printed) filter (measure = 'ndcg' and k = 90) as ndcg_90,
    max(printed) filter (measure = 'hit_rate' and k = 9) as hit_rate_9,
    max(printed) filter (measure = 'hit_rate' and k = 30) as hit_rate_30,
    max(printed) filter (measure = 'hit_rate' and k = 90) as hit_rate_90,
    max(ci_95) filter (measure = if(relation = 'any', 'recall', 'hit_rate') and k = 30) as ci_95,
    max(n_queries) as n_queries
from cells
group by dataset, label_set, relation, corpus, system
order by dataset, label_set, relation, corpus, system like '%union%' or system like '%(unfilled)', system

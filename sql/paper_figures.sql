-- Grain: one row per figure that arXiv 2601.08901 publishes. They are from another corpus and other labels than ours.
-- task: `retrieval`, `transitions` or `novelty`.
-- system: The paper's system or baseline.
-- measure: What is measured.
-- k: The K that the paper displays; null for novelty.
-- value: The published figure.
-- is_from_summary: Whether we have it from summaries of the paper and not from its text.
-- printed: The figure, with † if it is from a summary.
select task, system, measure, k, value::double as value, is_from_summary,
    printf('%.3f', value::double) || if(is_from_summary, '†', '') as printed
from (
    values
        ('retrieval', 'SPECTER2 (best baseline)', 'recall', 30, 0.282, false),
        ('retrieval', 'problem', 'recall', 30, 0.300, true),
        ('retrieval', 'method', 'recall', 30, 0.299, true),
        ('retrieval', 'findings', 'recall', 30, 0.304, true),
        ('retrieval', 'union of the facets', 'recall', 30, 0.329, false),
        ('transitions', 'E5 (best baseline)', 'hit_rate', 30, 0.627, true),
        ('transitions', 'union of the transitions', 'hit_rate', 30, 0.643, false),
        ('novelty', 'SPECTER2', 'pearson', null, 0.333, true),
        ('novelty', 'GPT-5 Mini', 'pearson', null, 0.369, true),
        ('novelty', 'reasoning graph', 'pearson', null, 0.370, false),
        ('novelty', 'reasoning graph', 'spearman', null, 0.384, true)
) as figures (task, system, measure, k, value, is_from_summary)

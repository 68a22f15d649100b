-- Grain: one row per dataset, relation and ordered pair of label sets, over the pairs that both judged.
-- dataset: The submissions that the pairs belong to.
-- relation: The respect in which the pairs were judged.
-- label_set: The labels under test.
-- reference: The label set that is taken as the truth.
-- n_pairs: The pairs of submission and paper that both judged.
-- n_relevant: Those that `label_set` calls relevant.
-- n_reference: Those that `reference` calls relevant.
-- n_both: Those that both call relevant.
-- kappa: Cohen's kappa; null if both give every pair one and the same label.
-- precision: The share of `n_relevant` that `reference` confirms; null if there are none.
-- recall: The share of `n_reference` that `label_set` finds; null if there are none.
with counts as (
    select
        dataset,
        relation,
        ours.label_set,
        theirs.label_set as reference,
        count(*) as n_pairs,
        count(*) filter (ours.relevance > 0) as n_relevant,
        count(*) filter (theirs.relevance > 0) as n_reference,
        count(*) filter (ours.relevance > 0 and theirs.relevance > 0) as n_both
    from qrels as ours
    join qrels as theirs using (relation, query_id, doc_id)
    join submissions on submission_id = query_id
    where ours.label_set <> theirs.label_set
    group by dataset, relation, ours.label_set, theirs.label_set
)
select
    dataset,
    relation,
    label_set,
    reference,
    n_pairs,
    n_relevant,
    n_reference,
    n_both,
    2 * (n_pairs * n_both - n_relevant * n_reference)
        / nullif(n_relevant * (n_pairs - n_reference) + n_reference * (n_pairs - n_relevant), 0) as kappa,
    n_both / nullif(n_relevant, 0) as "precision",
    n_both / nullif(n_reference, 0) as recall
from counts
order by dataset, relation, label_set, reference

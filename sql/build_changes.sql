-- Grain: one row per build and input that differs from the build before it.
-- build: The build that brought the change.
-- built_at: When, in UTC.
-- kind: What sort of thing changed: corpus, queries, labels, ideas, model or code.
-- name: Which one.
-- state_before: How it stood in the build before; null if it is new.
-- state_after: How it stands in this build; null if it is gone.
with inputs_before as (
    select next_build as build, kind, name, state
    from build_inputs
    join (select build, lead(build) over (order by build) as next_build from builds) using (build)
    where next_build is not null
)
select build, built_at, kind, name, inputs_before.state as state_before, build_inputs.state as state_after
from build_inputs
full join inputs_before using (build, kind, name)
join builds using (build)
where state_before is distinct from state_after and build > (select min(build) from builds)
order by build, kind, name

# `ideation serve` registers these for its workspace: see docs/schedule.md.
name: ideation-space-eval

# Workers import the flows from the installed package.
pull: []

deployments:
  - name: rebuild-ground-truth
    entrypoint: ideation_space_eval.flows.rebuild_ground_truth.rebuild_ground_truth
    parameters:
      workspace: "{{ $IDEATION_WORKSPACE }}"
    schedules:
      - slug: weekly
        cron: "0 1 * * 1"
        timezone: UTC
    work_pool:
      name: ideation

  - name: evaluate
    entrypoint: ideation_space_eval.flows.evaluate.evaluate
    parameters:
      workspace: "{{ $IDEATION_WORKSPACE }}"
    schedules:
      - slug: nightly
        cron: "0 3 * * *"
        timezone: UTC
    work_pool:
      name: ideation

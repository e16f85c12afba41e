# Gates coding agents' pull requests. Require the commit status cco/gate, not this job.
name: cco

# An Actions event policy is an allowlist. It must name each event below, pull_request and pull_request_review.
on:
  # This trigger takes the workflow from the default branch, so a pull request cannot edit its own gate.
  # Its write token is safe here because no step checks out or runs the pull request's code. Keep it so.
  pull_request_target: # zizmor: ignore[dangerous-triggers]
    types: [opened, synchronize, reopened, edited] # edited: the base branch may have changed
  issue_comment:
    types: [created, edited, deleted] # editing or deleting an approval withdraws it
  # A review, by way of cco-review.yml. The end of cco-retest.yml. cco takes no verdict from either run.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: [cco review, cco retest]
    types: [completed]
  merge_group:

permissions: {}

jobs:
  gate:
    name: Judge the change
    # Of all comments, only those on a pull request that hold an approval, or held one before an edit.
    # Of all reviews, only those with a verdict: cco-review.yml skips the others.
    # Every end of cco-retest.yml, even a skipped run, since the gate may have seen it start.
    if: >-
      (github.event_name != 'issue_comment' && github.event.workflow_run.conclusion != 'skipped') ||
      github.event.workflow_run.event == 'pull_request' ||
      (github.event.issue.pull_request &&
      (contains(github.event.comment.body, '/cco') || contains(github.event.changes.body.from, '/cco')))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # read the results of cco-retest.yml
      contents: read # fetch the commits
      pull-requests: write # read approvals, and keep one comment with the verdict
      statuses: write # set cco/gate
    # One run at a time for each pull request, so that an earlier run cannot post its status after a later one.
    # The group is on the job, which an unrelated comment skips; on the workflow, it would evict a waiting run.
    concurrency:
      group: >-
        cco-${{ github.event.pull_request.number || github.event.issue.number ||
        github.event.workflow_run.display_title || github.sha }}
      cancel-in-progress: false
    steps:
      # The Action's source, from the default branch: a change is never judged by its own version of cco.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      # Not `$/`, which in a merge queue would be the queued commit.
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          retest: true # whether to wait for cco-retest.yml, and judge its results

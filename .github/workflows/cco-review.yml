# A review wakes cco.yml through this workflow, so that approving a pull request turns cco/gate green.
# GitHub runs the pull request's own copy of this file. So it has no permissions and decides nothing.
# On a fork's pull request it may wait for "Approve and run". A /cco comment wakes cco.yml as well.
name: cco review # cco.yml waits for this name
run-name: ${{ github.event.pull_request.number }} # tells cco.yml which pull request to look at, also for a fork

on:
  pull_request_review:
    types: [submitted, dismissed]

permissions: {}

jobs:
  wake:
    name: Wake the gate
    if: github.event.review.state != 'commented'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    concurrency:
      group: cco-review-${{ github.event.pull_request.number }}
      cancel-in-progress: false
    steps:
      - run: echo "The workflow cco reads the reviews when this run ends."

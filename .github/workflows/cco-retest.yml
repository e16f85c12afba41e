# Runs the old tests on an agent's new code, and saves the results for cco.yml to judge.
# This runs the pull request's code. So it has a token that can only read, and must get no secret.
name: cco retest # cco.yml waits for this name
run-name: ${{ github.event.pull_request.number }} # tells cco.yml which pull request this is, also for a fork

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]

permissions: {}

jobs:
  retest:
    name: Run the old tests on the new code
    # Of all edits, only a change of the base branch, which Gitea calls ref.
    if: github.event.action != 'edited' || github.event.changes.base || github.event.changes.ref
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read # check out the commits
    # The group is on the job, so that an edit of the title cancels nothing.
    concurrency:
      group: cco-retest-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }} # not GitHub's trial merge
          fetch-depth: 0
          persist-credentials: false

      - run: make setup

      # As in cco.yml, a change is never judged by its own version of cco.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: .tools/cco
          persist-credentials: false
      - uses: ./.tools/cco/install # zizmor: ignore[self-repository]
      - name: Retest
        env:
          AUTHOR: ${{ github.event.pull_request.user.login }}
          BASE: ${{ github.event.pull_request.base.ref }}
          BRANCH: ${{ github.event.pull_request.head.ref }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        # The machine is thrown away, so it needs no sandbox. Exit 1 means findings, and those are for cco.yml to judge.
        run: |
          cco retest --agents-only --no-sandbox --save cco-retest.json \
            --base "refs/remotes/origin/$BASE" --branch="$BRANCH" --actor="$AUTHOR" \
            --policy-ref "refs/remotes/origin/$DEFAULT_BRANCH" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: cco-retest-${{ github.event.pull_request.head.sha }}
          path: cco-retest.json
          if-no-files-found: error
          overwrite: true # for a re-run

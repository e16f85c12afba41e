name: cco gate
description: Refuse a coding agent's change when it leaves the limits that the maintainers set.
branding:
  icon: shield
  color: blue

inputs:
  token:
    description: The token for fetching the repository and for calls to GitHub's API.
    default: ${{ github.token }}
  task-id:
    description: The task that the change is for. By default, the one that its branch or a Task-Id trailer names.
    default: ""
  agent:
    description: With true, judge the change as an agent's, whatever its branch and author.
    default: "false"
  retest:
    description: With true, wait for the workflow cco-retest.yml, and judge its test results too. Needs read access to actions.
    default: "false"
  floor:
    description: An organisation's floor, as YAML text. The repository's policy can tighten it, and cannot loosen it.
    default: ""
  comment:
    description: With true, keep one comment with the verdict on the pull request. Needs write access to pull requests.
    default: "true"
  status:
    description: With true, set the commit status cco/gate on the judged commit. Needs write access to statuses.
    default: "true"
  sarif:
    description: Where to write the findings as SARIF, relative to the workspace, or true for cco.sarif. By default, nowhere.
    default: ""

outputs:
  verdict:
    description: One of pass, warn, fail, skipped and error.
  finding-count:
    description: The number of findings.
  task:
    description: The id of the task that the change was judged under, or empty.
  report:
    description: The path of the JSON verdict, relative to the workspace.

runs:
  using: docker
  image: Dockerfile

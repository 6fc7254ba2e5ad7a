name: evalkit
description: Runs evals of an LLM agent, and fails the pull request that makes it worse.
branding:
  icon: check-circle
  color: green

inputs:
  specs:
    description: Spec files, folders or globs, one a line. By default, evals/**/*.eval.yaml.
    default: ""
  working-directory:
    description: The project's folder in the repository. The other paths start from it.
    default: "."
  requirements:
    description: >-
      The agent's dependencies: auto (uv.lock, pyproject.toml or requirements.txt), none, or the path of
      such a file.
    default: auto
  name:
    description: >-
      Tells apart the jobs or matrix legs of one workflow that use this action. Each name has its own
      baseline and comment.
    default: ""
  baseline-workflow:
    description: The file name of the workflow whose runs are the baselines, when it is not this one.
    default: ""
  samples:
    description: Runs of each row, or auto, instead of what the specs say.
    default: ""
  max-cost:
    description: Stop, with no verdict, once this many US dollars are spent. A run of the base commit counts.
    default: ""
  shard:
    description: I/N runs the Ith of N parts of the rows. A later job joins the parts with `results`.
    default: ""
  results:
    description: >-
      Publish run folders or zips that were made earlier, instead of running: paths or globs, one a line.
    default: ""
  without-secrets:
    description: >-
      The verdict of a suite whose key is missing because the run is for a fork or Dependabot: error or skip.
    default: error
  scores-only:
    description: true keeps inputs, answers, tool arguments and reasoning out of all that is stored or posted.
    default: "false"
  github-token:
    description: Reads the baseline and the base commit, and writes the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail, error or skipped.
  score:
    description: The mean of the suites' scores, from 0 to 1. Empty when nothing was scored.
  pass-rate:
    description: The mean of the suites' pass rates, from 0 to 1. Empty when nothing was scored.
  regressions:
    description: How many rows are confirmed worse than in the baseline.
  baseline:
    description: The commit that the run was compared with. Empty when there was none.
  results:
    description: The run folder, from the workspace.
  junit:
    description: The JUnit report, from the workspace.
  report:
    description: The HTML report, from the workspace.
  artifact-url:
    description: Where to download the run. Empty when the upload failed.

runs:
  using: docker
  image: Dockerfile

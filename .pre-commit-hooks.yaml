- id: qa-gate
  name: qa-gate
  description: List the flags of what is staged. It never stops a commit.
  entry: qa-gate hook commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true # deleting a file can raise a flag too
  verbose: true # the output of a hook that passes is hidden otherwise
  minimum_pre_commit_version: "3.2.0"
- id: qa-gate-push
  name: qa-gate flags are accepted
  description: Stop a push that has a flag which no commit accepts.
  entry: qa-gate hook push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"

# Add to .gitlab-ci.yml:
#   include:
#     - local: .gitlab/qa-gate.yml
# For the note and the reviews, set GITLAB_TOKEN to an access token with the `api` scope.
# Mask that variable, but do not protect it: merge requests' pipelines would not get it.
qa-gate:
  # Every pipeline has this stage, and GitLab starts none for it alone. So the job only joins
  # pipelines that your own jobs start, and never takes their place.
  stage: .post
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
  image: python:3.13
  inherit:
    default: [tags]
    variables: false
  resource_group: qa-gate-$CI_COMMIT_REF_SLUG
  cache:
    key: qa-gate
    paths: [.qa-gate-cache]
    when: always
    unprotect: true # or merge requests would not get what the default branch saves
  script:
    - source=OWNER/qa-gate@0000000000000000000000000000000000000000
    - versions="https://raw.githubusercontent.com/${source%@*}/${source#*@}/constraints.txt"
    - pip install --quiet --constraint "$versions" "git+https://github.com/$source"
    - qa-gate check --fetch --cache-dir .qa-gate-cache --reports qa-gate-reports
  artifacts:
    when: always
    paths: [qa-gate-reports]
    reports:
      codequality: qa-gate-reports/gl-code-quality-report.json

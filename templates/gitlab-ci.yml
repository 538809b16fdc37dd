# Add to .gitlab-ci.yml:
#   include:
#     - local: .gitlab/qa-gate.yml
# For the note, set the masked variable GITLAB_TOKEN to an access token with the `api` scope.
qa-gate:
  image: python:3.13
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH # Code Quality compares with this report
  resource_group: qa-gate-$CI_COMMIT_REF_SLUG
  cache:
    key: qa-gate
    paths: [.qa-gate-cache]
  script:
    - pip install --quiet "git+https://github.com/OWNER/qa-gate@0000000000000000000000000000000000000000"
    - qa-gate check --fetch --cache-dir .qa-gate-cache --reports qa-gate-reports
  artifacts:
    when: always
    paths: [qa-gate-reports]
    reports:
      codequality: qa-gate-reports/gl-code-quality-report.json

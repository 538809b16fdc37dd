name: qa-gate
description: Tells reviewers where to look first, and estimates the defects that their review leaves.
branding:
  icon: check-circle
  color: green

inputs:
  token:
    description: Fetches history, reads reviews and labels, and writes the comment.
    default: ${{ github.token }}
  paths:
    description: Rank only these files or folders, one on each line.
    default: ""
  budget:
    description: The share of review effort to spend, such as 20%. The config's, if empty.
    default: ""
  coverage:
    description: Reports of which lines the tests ran, one path or glob on each line.
    default: ""
  comment:
    description: Whether to comment on the pull request, true or false.
    default: "true"
  comment-key:
    description: Jobs with different keys keep separate comments. The paths, if empty.
    default: ""
  status:
    description: >-
      The name of a commit status to post the verdict as. Once it is posted, a failed gate does not
      fail the job. None is posted if empty.
    default: ""
  report:
    description: >-
      If true, check nothing, and put the report on the last 90 days in the job summary. The
      checkout needs all of history.
    default: "false"
  working-directory:
    description: Where the repository is checked out.
    default: .
  python:
    description: A Python 3.11 to 3.13 with pip to install into. Python 3.13 is set up if empty.
    default: ""

outputs:
  verdict:
    description: advisory, passed, failed, waived or skipped.
    value: ${{ steps.check.outputs.verdict }}
  risk-percentile:
    description: The percentage of recent changes that were less risky. Empty if unknown.
    value: ${{ steps.check.outputs.risk-percentile }}
  remaining:
    description: The estimate of the defects left after the inspection. Empty without one.
    value: ${{ steps.check.outputs.remaining }}
  comment:
    description: created, updated, unchanged, not needed, superseded, failed or off.
    value: ${{ steps.check.outputs.comment }}
  reports:
    description: A folder with qa-gate.json, qa-gate.md and qa-gate.sarif.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install qa-gate
      id: install
      shell: bash
      env:
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        SET_UP_PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/.github/install-action"

    - id: restore
      if: github.event_name != 'merge_group' && inputs.report != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/qa-gate-cache
        key: qa-gate-${{ steps.install.outputs.version }}-${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: qa-gate-${{ steps.install.outputs.version }}-

    - name: Run qa-gate report
      if: inputs.report == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
      run: |
        source "$GITHUB_ACTION_PATH/.github/enter-checkout"
        "${qa_gate[@]}" report --cache-dir "$RUNNER_TEMP/qa-gate-cache" --format markdown >>"$GITHUB_STEP_SUMMARY"

    - name: Run qa-gate check
      id: check
      if: inputs.report != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PYTHON: ${{ steps.install.outputs.python }}
        LIBRARIES: ${{ steps.install.outputs.libraries }}
        COVERAGE: ${{ inputs.coverage }}
        PATHS: ${{ inputs.paths }}
        BUDGET: ${{ inputs.budget }}
        COMMENT: ${{ inputs.comment }}
        STATUS: ${{ inputs.status }}
        COMMENT_KEY: ${{ inputs.comment-key }}
      run: |
        options=(--fetch --cache-dir "$RUNNER_TEMP/qa-gate-cache")
        options+=(--reports "$RUNNER_TEMP/qa-gate-reports-$RANDOM$RANDOM")
        case "$COMMENT" in
          true | True | TRUE) ;;
          false | False | FALSE) options+=(--no-comment) ;;
          *) echo "::error::The input 'comment' must be true or false." && exit 2 ;;
        esac
        [[ -z "$BUDGET" ]] || options+=("--budget=$BUDGET")
        [[ -z "$STATUS" ]] || options+=("--status=$STATUS")
        [[ -z "$COMMENT_KEY" ]] || options+=("--comment-key=$COMMENT_KEY")
        while read -r path; do
          [[ -z "$path" ]] || options+=("--coverage=$path")
        done <<<"${COVERAGE//$'\r'/}"
        options+=(--)
        while read -r path; do
          [[ -z "$path" ]] || options+=("$path")
        done <<<"${PATHS//$'\r'/}"
        source "$GITHUB_ACTION_PATH/.github/enter-checkout"
        check=("${qa_gate[@]}" check "${options[@]}")
        "${check[@]}" && exit || status=$?
        # Only the run can tell that the default branch's config asks for a forest.
        [[ $status == 4 ]] || exit "$status"
        echo "Installing scikit-learn, and starting again."
        bash "$GITHUB_ACTION_PATH/.github/install-action" "$PYTHON"
        "${check[@]}"

    # qa-gate posts its own errors. If it never started, an earlier success must not stand either.
    - name: Post that qa-gate did not finish
      if: failure() && inputs.status != '' && steps.check.outputs.verdict == ''
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        STATUS: ${{ inputs.status }}
        COMMIT: ${{ github.event.pull_request.head.sha || github.event.workflow_run.head_sha }}
      run: |
        [[ -n "$COMMIT" ]] || exit 0
        name=${STATUS//\\/\\\\}
        name=${name//\"/\\\"}
        echo "Authorization: Bearer $TOKEN" | curl --header @- \
          --silent --show-error --fail --output /dev/null --max-time 30 \
          --data "{\"context\": \"$name\", \"state\": \"error\", \"description\": \"qa-gate could not finish; see its log\"}" \
          "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$COMMIT"

    # A pull request's own entry hides the default branch's, so it is replaced when the base moves.
    - if: >-
        !cancelled() && steps.check.outputs.verdict != '' && steps.restore.outputs.cache-hit != 'true'
        && (github.event_name == 'push' || github.event_name == 'pull_request')
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/qa-gate-cache
        key: qa-gate-${{ steps.install.outputs.version }}-${{ github.event.pull_request.base.sha || github.sha }}

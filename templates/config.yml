# yaml-language-server: $schema=config.schema.json
#
# Every setting is optional. Each shows its default, or an example where it says so.
# In CI this file is read from the default branch, so a change to it applies once it is merged.
version: 1

# The share of a change's review effort to spend.
# budget: 20%

# What review effort is counted in: complexity or lines.
# effort: complexity

# The model that ranks: default, or one of Mende and Koschke's forests (rf, ad, dd).
# model: default

# The branch that work is merged into, where the clone does not tell. For example:
# default_branch: develop

# The family of tags that mark releases. For example:
# release_tags: "v*"

# With no rule switched on, the gate only advises.
gate:
  # What can meet the rules: the pull request's reviews, or only committed records (the default).
  inspection_from: reviews

  # Rule: a change at or above this risk percentile needs an inspection. For example:
  # inspect_above: 80

  # Rule: the inspection must cover what the report says to read, and still match it.
  # require_coverage: false

  # Rule: at most this many defects may be left to find. For example:
  # max_remaining: 1

  # What is held against that limit: the estimate, or the interval's upper bound (upper).
  # decide_on: estimate

  # The pull request label that waives the gate.
  # waiver_label: qa-gate-waived

  # Which past inspections to learn from, by what a change touches; otherwise all. For example:
  # domains: [{name: backend, paths: [server/]}]

comment:
  # always, or risky: only for risky changes, flags and gates that do not pass.
  # when: always

  # The risk percentile from which a change counts as risky.
  # risky_above: 75

  # A Jinja template of your own. For example:
  # template: .qa-gate/comment.md.j2

  # Mark the functions to read in GitHub's diff.
  # annotations: true

  # Name people who know the code to read. Nobody is notified.
  # experts: true

# The kinds are undoes-fix, removes-guard, disables-code, weakens-test, untested and critical.
flags:
  # Kinds of flag never to raise, paths in which to raise none, or both at once. For example:
  # ignore: [untested, examples/, weakens-test: tests/legacy/]

  # Kinds of flag that make a change need an inspection, unless a reviewer accepts them. For example:
  # inspect: [undoes-fix, weakens-test]

# Patterns are written as in .gitignore.
paths:
  # Rank these although they look like tests, docs, generated or vendored code.
  # include: []

  # Never rank these.
  # exclude: []

  # Always list changes to these for reading, beyond the budget.
  # critical: []

# `qa-gate fixes` shows which commits count as fixes. Correct it here.
fixes:
  # A commit whose message matches one of these regular expressions is a fix.
  # patterns: []

  # Commits that are fixes, whatever their messages say.
  # include: []

  # Commits that are not.
  # exclude: []

inspection:
  # The method whose interval leads the report: bayes or padberg.
  # headline: bayes

  # How often an interval should hold the true number.
  # level: 90%

  # `inspection estimate` says "review again" above this many. To enforce a limit, see `gate`.
  # max_remaining: 1

  # What is held against that number: estimate or upper.
  # decide_on: estimate

  # What a past inspection must share to serve as history: domain, technique, team_size.
  # split_by: [domain]

  # How long after an inspection `inspection escapes` takes its total as known.
  # maturing_days: 365

  # Review bots that count as reviewers, by their account names. For example:
  # bots: [coderabbitai, copilot-pull-request-reviewer]

  padberg:
    # The width of a class of the team's detection ratio.
    # efficiency_width: 20%

    # The width of a class of one reviewer's detection ratio.
    # reviewer_width: 10%

    # Which point of the interval is the estimate: lower, median or upper.
    # point: lower

    # An estimate is discarded if fewer past inspections support it.
    # min_support: 2

    # It is also discarded if a smaller share of them does.
    # min_share: 10%

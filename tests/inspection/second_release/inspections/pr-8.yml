# One round of review. Fill in `reviewers` and `defects`; all else is optional.
# Then run `qa-gate inspection estimate` on this file.
version: 1

pull_request: 8

# What was reviewed.
commit: 104f15cad2987b0622ac8d3ec1e1fa2da49f1399

base: e558fe75f077073fc380c3752c3efcab6fad9bcd

# Riskiest first, then what could not be ranked. Remove any file that was not read.
# files: [src/pool.py]

# The size of the change, and better still its risk, say how many defects to expect.
changed_lines: 60

expected_defects: 0.404

# In a release review, the estimate speaks only for the places listed under `files`.
# sample: {share_of_lines: 20%, share_of_risk: 50%}

# An earlier round on the same change, by its file name.
# follows: pr-482-first

date: 2020-09-15

# Only past inspections of the same domain serve as history.
# domain: backend

# technique: checklist

# False if reviewers saw each other's findings, as in a pull request's threads.
independent: false

# Everyone who reviewed, also those who found nothing, as in [ana, ben, chi].
reviewers: ['coderabbitai[bot]', 'gemini-code-assist[bot]', ana, ben]

# Each distinct defect once, with everyone who found it. Before the merge, give each the commit
# that fixed it, or say why it may stay under `accepted`.
defects:
  - title: The lock is never released on a timeout.
    file: pool.py
    line: 9
    url: https://git.example/o/r/pull/7#discussion_r1
    found_by: ['coderabbitai[bot]', 'gemini-code-assist[bot]']
    fixed: true
  - title: This sum overflows for large inputs.
    file: pool.py
    line: 30
    url: https://git.example/o/r/pull/7#discussion_r4
    found_by: [ana]
    accepted: 'by ana: inputs are below 100'
  - title: 'issue: negative x is not handled'
    file: pool.py
    line: 50
    url: https://git.example/o/r/pull/7#discussion_r6
    found_by: [ben]
    fixed: true

# Defects found later. `qa-gate inspection escapes --write` adds those that fixes reveal.
# escapes: [{title: Retry ignores the deadline, fixed_in: 1a2b3c4}]

# Found plus escaped, once that is known. Only then does this record teach later estimates.
# true_total: 2

notes: Made from the review threads. Delete what is no defect, and join what is the same one.

# One round of review. Fill in `reviewers` and `defects`; all else is optional.
# Then run `qa-gate inspection estimate` on this file.
version: 1

# pull_request: 482

# What was reviewed.
# commit: 9fceb02

# base: 3c4d5e6

# Riskiest first, then what could not be ranked. Remove any file that was not read.
# files: [src/pool.py]

# The size of the change, and better still its risk, say how many defects to expect.
# changed_lines: 120

# expected_defects: 0.3

# In a release review, the estimate speaks only for the places listed under `files`.
# sample: {share_of_lines: 20%, share_of_risk: 50%}

# An earlier round on the same change, by its file name.
# follows: pr-482-first

# date: 2027-01-12

# Only past inspections of the same domain serve as history.
# domain: backend

# technique: checklist

# False if reviewers saw each other's findings, as in a pull request's threads.
# independent: false

# Everyone who reviewed, also those who found nothing, as in [ana, ben, chi].
reviewers:

# Who read what, if not everyone read it all. Each defect's `read_by` then says who read its place.
# parts: [{read_by: [ana, chi], expected_defects: 0.2}, {read_by: [ben], expected_defects: 0.1}]

# Each distinct defect once, with everyone who found it. Before the merge, give each the commit
# that fixed it, or say why it may stay under `accepted`.
defects:
  # - title: Lock is not released on timeout
  #   file: src/pool.py
  #   found_by: [ana, chi]
  #   fixed_in: 5d6e7f8

# Defects found later. `qa-gate inspection escapes --write` adds those that fixes reveal.
# escapes: [{title: Retry ignores the deadline, fixed_in: 1a2b3c4}]

# Found plus escaped, once that is known. Only then does this record teach later estimates.
# true_total: 2

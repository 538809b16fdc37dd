# One round of review. Fill in `reviewers` and `defects`; all else is optional.
# Then run `qa-gate inspection estimate` on this file.
version: 1

# pull_request: 482

# What was reviewed.
commit: 771672a135c8ba7258e5d03c541306fad3730e0c

base: 5293b07ecbe2a8d048b492bb12eeee7e37d0d0a7

# Riskiest first, then what could not be ranked. Remove any file that was not read.
files:
  - path: m3.py
    fingerprint: 5dd4c45e0a71789a
    places: [part8, part3, part2, part1]
  - path: m6.py
    fingerprint: 578c166658d8967a
    places: [f6]
  - path: m5.py
    fingerprint: 1c5fa8ef2dbbf3ac
    places: [f5]
  - path: m4.py
    fingerprint: 0f4dcde41364471a
    places: [f4]
  - path: m2.py
    fingerprint: b0e1fbdf5ec2b957
    places: [part2, part1]
  - path: m1.py
    fingerprint: 17eba65b17f4e04e
    places: [part2, part1]

# The size of the change, and better still its risk, say how many defects to expect.
changed_lines: 68

expected_defects: 0.458

# In a release review, the estimate speaks only for the places listed under `files`.
sample:
  share_of_lines: 24.6%
  share_of_risk: 34.7%

# An earlier round on the same change, by its file name.
# follows: pr-482-first

date: 2027-01-04

# Only past inspections of the same domain serve as history.
# domain: backend

# technique: checklist

# False if reviewers saw each other's findings, as in a pull request's threads.
# independent: false

# Everyone who reviewed, also those who found nothing, as in [ana, ben, chi].
reviewers: [ana, ben]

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

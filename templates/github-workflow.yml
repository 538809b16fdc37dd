name: qa-gate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled, review_requested, review_request_removed]
  pull_request_review:
    types: [submitted, edited, dismissed]
  # Warms the cache. Keep it to the default branch: a push is never gated.
  push:
    branches: ["main"]
  merge_group:

permissions: {}

concurrency:
  group: qa-gate-${{ github.event.pull_request.number || github.ref }}

jobs:
  qa-gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pull-requests: write # for the comment
      statuses: write # for the verdict
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: OWNER/qa-gate@0000000000000000000000000000000000000000
        with:
          status: qa-gate/verdict # to block merges, require this check

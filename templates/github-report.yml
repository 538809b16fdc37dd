name: qa-gate report

on:
  schedule:
    - cron: "17 5 * * 1" # Mondays, in UTC
  workflow_dispatch:

permissions: {}

concurrency:
  group: qa-gate-report

jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/qa-gate@0000000000000000000000000000000000000000
        with:
          report: true # read it in the run's summary

# The steps of .ci/run, for GitHub Actions. This workflow has not run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      # A test skips if the runner lacks its program, such as Typst or DuckDB.
      - name: Install the programs that the tests of LaTeX and PDF files need
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends texlive-latex-base texlive-latex-recommended poppler-utils
      - run: make lint
      - run: make test
      - run: make race
      - run: make build cross

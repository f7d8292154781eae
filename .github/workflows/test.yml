# The whole suite on each system. A test that needs a program which the runner lacks skips itself;
# .ci/run installs them all, on Debian.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        # On Windows this is Git's bash, which puts sh and its tools on PATH.
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go vet ./...
      - run: go test -count=1 -timeout=80m ./...
        env:
          # The slow tests too, as far as the runner has their programs.
          PREFLIGHT_TEST_ALL: installed

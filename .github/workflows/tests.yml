name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"] # the oldest that is supported, and the newest
    # Debian, because Ubuntu ships its browsers only as snaps.
    runs-on: ubuntu-latest
    container: python:${{ matrix.python }}-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: python -m pip install '.[web]' pytest hypothesis
      # These runners lack Golly and the other peers. Without CI set, their tests are skipped.
      - run: CI='' python -m pytest @.ci/portable-tests

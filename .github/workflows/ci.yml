name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The interop scripts fetch their peers from this distribution's packages.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - name: Install what make does not fetch
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends cmake python3-venv valgrind
      - uses: actions/checkout@v4
        with:
          # The checks of compatibility build each release from its commit.
          fetch-depth: 0
      - run: rustup component add clippy rustfmt
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run

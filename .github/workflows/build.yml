name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  pinned:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - run: make test

  # Users do not get the pins.
  unpinned:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.x", libraries: newest }
          - { python: "3.11", libraries: oldest }
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: .ci/try-install ${{ matrix.libraries }}

  figures:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      # Any earlier cache will do: the receipts in data/ tell what is stale.
      - uses: actions/cache@v5
        with:
          path: |
            data/*
            !data/paper
          key: intermediates-${{ github.sha }}
          restore-keys: intermediates-
      - run: make artifact
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # A failed claim leaves its evidence in figures/.
        with:
          name: figures
          path: figures/

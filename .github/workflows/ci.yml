name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
        include:
          - { os: windows-latest, python: "3.12" } # the one that DSH Desktop bundles
    runs-on: ${{ matrix.os }}
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 24

      - name: Test and lint everything
        if: runner.os == 'Linux'
        run: |
          # Ubuntu denies bubblewrap the user namespace that DSH's sandbox runs in.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          bash .ci/run

      - name: Test everything
        if: runner.os != 'Linux'
        shell: bash
        run: |
          python -m pip install -e '.[dev]'
          python -m playwright install chromium
          npm install --no-package-lock --no-audit --no-fund
          python -m pytest -n 2 --dist loadfile -rs

# Runs the tests on hardware and systems that emulation only approximates.
name: platforms

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Go ${{ matrix.go }} ${{ matrix.mode }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        go: ['1.26', '1.27']
        mode: ['']
        include:
          - {os: ubuntu-24.04-arm, go: '1.26', mode: portable}
    defaults:
      run:
        shell: bash
    env:
      CGO_ENABLED: 0
      WRUN_MODE: ${{ matrix.mode }}
      WRUN_SPEC_DIR: ${{ github.workspace }}/../testsuite
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: ${{ matrix.go }}
      - name: Fetch the spec suite
        run: |
          git clone --quiet https://github.com/WebAssembly/testsuite ../testsuite
          git -C ../testsuite checkout --quiet 193e551
      - run: go vet ./...
      - run: go test -timeout 30m ./...
      # The tests pass in the interpreter too, so a silent fallback has to be ruled out.
      - name: Check that machine code runs
        run: go test -run TestSupportedSystemsExecute -v ./internal/native

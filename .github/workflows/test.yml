# The README's two commands, on a new Debian 12.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # The tests of shared memory need more than Docker's 64 MB, and that of gdb must attach.
      options: --shm-size=4g --cap-add=SYS_PTRACE
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ./dev run
      - run: ./dev test

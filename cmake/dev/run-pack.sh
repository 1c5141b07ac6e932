#!/usr/bin/env bash
# Runs the programs beside this script, which `./dev pack` has built.
# usage: run [test | sanitize | bench [ARGUMENT...]]. With no verb it does all three.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

run_test() {
  local program
  "$here/heddle-info"
  for program in "$here"/test-*; do "$program"; done
  "$here/heddle-poisson"
}

run_sanitize() {
  local tool program
  command -v compute-sanitizer >/dev/null || { echo "skipped: compute-sanitizer is not on the PATH"; return; }
  for tool in memcheck racecheck synccheck; do
    for program in "$here"/test-{simt,sweep-lx8}; do
      compute-sanitizer --tool "$tool" --error-exitcode 1 "$program"
    done
  done
}

run_bench() { "$here/bench-sem" "$@"; }

case ${1:-} in
  test | sanitize | bench) "run_$1" "${@:2}" ;;
  '') run_test; run_sanitize; run_bench ;;
  *) echo "usage: run [test | sanitize | bench [ARGUMENT...]]" >&2; exit 2 ;;
esac

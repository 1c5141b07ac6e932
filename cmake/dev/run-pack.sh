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
  command -v compute-sanitizer >/dev/null || { echo "compute-sanitizer is not on the PATH" >&2; exit 1; }
  for tool in memcheck racecheck synccheck; do
    for program in "$here"/test-*; do
      compute-sanitizer --tool "$tool" --error-exitcode 1 "$program"
    done
  done
}

run_bench() {
  local program
  for program in "$here"/bench-*; do "$program" "$@"; done
}

case ${1:-} in
  test | sanitize | bench) "run_$1" "${@:2}" ;;
  '') run_test; run_bench "${@:2}"; run_sanitize ;;
  *) echo "usage: run [test | sanitize | bench [ARGUMENT...]]" >&2; exit 2 ;;
esac

#!/usr/bin/env bash
# Runs the compiled library on emulated CPUs that lack its higher instruction sets.
# usage: old_cpus.sh TEST_PROGRAM_FOLDER
set -euo pipefail
export HEDDLE_LOG_LEVEL=0 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive

for pair in qemu64:portable SandyBridge:portable Haswell:avx2; do
  emulate=(qemu-x86_64 -cpu "${pair%:*}")
  echo "== ${pair%:*}"
  HEDDLE_MAX_ISA=avx512 "${emulate[@]}" "$1/from-c" 2>/dev/null | grep "with ${pair#*:}$"
  "${emulate[@]}" "$1/fortran-dense" 2>&1 | grep -v "TCG doesn't support"
  "${emulate[@]}" "$1/fortran-sem" 2>&1 | grep -v "TCG doesn't support"
done

#!/usr/bin/env bash
# A compiler launcher for CMake. As Kokkos's own does, it hands what depends on Kokkos to nvcc.
# usage: nvcc.sh NVCC_OPTION... -ccbin COMPILER ARGUMENT...
set -euo pipefail
options=()
while [[ $1 != -ccbin ]]; do options+=("$1"); shift; done
shift
[[ " $* " == *" -DKOKKOS_DEPENDENCE "* ]] || exec ccache "$@"

# nvcc warns of a second -O, so it gets only the last.
level=-O0 arguments=()
for argument; do
  if [[ $argument == -O[0-3] ]]; then level=$argument; else arguments+=("$argument"); fi
done

# Its front end can spin for ever.
status=0
timeout --foreground 20m ccache nvcc -x cu --extended-lambda --forward-unknown-to-host-compiler \
  "$level" "${options[@]}" -ccbin "${arguments[@]}" || status=$?
((status != 124)) || echo "nvcc has not finished ${*: -1} in 20 minutes" >&2
exit "$status"

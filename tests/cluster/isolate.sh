# shellcheck shell=bash
# Runs the script that reads this again, in namespaces of its own. It then reaches no network but the
# one that it makes, and all its processes end with it. It needs root.
if [[ ! ${ISOLATED:-} ]]; then
  ISOLATED=1 exec unshare --net --mount --uts --pid --fork --mount-proc --kill-child "$0" "$@"
fi
ip link set lo up
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMP_WAIT_POLICY=passive KOKKOS_DISABLE_WARNINGS=1

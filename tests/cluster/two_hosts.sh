#!/usr/bin/env bash
# The tests between ranks on two hosts that a TCP link joins. Each host is a network namespace with its
# own name and its own shared memory.
# usage: two_hosts.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
# shellcheck source=tests/cluster/isolate.sh
. "$(dirname "$0")/isolate.sh"

mount -t tmpfs none /run
ip link add wire1 type veth peer name wire2
for n in 1 2; do
  ip netns add "host$n"
  ip link set "wire$n" netns "host$n" name wire
  ip -n "host$n" address add "192.0.2.$n/24" dev wire
  ip -n "host$n" link set wire up
  ip -n "host$n" link set lo up
done
printf '%s\n' '127.0.0.1 localhost' '192.0.2.1 host1' '192.0.2.2 host2' >"$work/hosts"
mount --bind "$work/hosts" /etc/hosts

# In place of ssh.
cat >"$work/on" <<'SCRIPT'
#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts --ipc --mount sh -c "hostname $host && mount -t tmpfs none /dev/shm && $*"
SCRIPT
chmod +x "$work/on"

export OMP_NUM_THREADS=1 OMP_PROC_BIND=false UCX_TLS=self,sm,tcp UCX_NET_DEVICES=wire
export OMPI_MCA_plm_rsh_agent=$work/on OMPI_MCA_btl=self,vader,tcp OMPI_MCA_memory=^patcher
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_rmaps_base_oversubscribe=1
sent() { ip netns exec host2 cat /sys/class/net/wire/statistics/tx_bytes; }
across() { "$work/on" host1 timeout 900 mpiexec --host host1:2,host2:2 -n 4 "$@"; }

echo "== a search, with an MPI that cannot make windows over TCP"
across "$build/bin/heddle-poisson" --box 4 --json

export OMPI_MCA_osc=sm,pt2pt  # which Debian turns off
across "$build/tests/test-mpi"
for transport in MPI NEIGHBOUR CRYSTAL MPIRMA SHM SHMEM CAF; do
  before=$(sent)
  report=$(across -x "HEDDLE_GS_COMM=$transport" "$build/bin/heddle-poisson" --box 4 --json)
  bytes=$(($(sent) - before))
  python3 -c 'import json, sys
report, transport, sent = json.loads(sys.argv[1]), sys.argv[2], int(sys.argv[3])
print(report["transport"], "solved with an error of", report["max_error"], "and sent", sent, "bytes")
assert report["transport"] == transport and report["max_error"] < 1e-4 and sent > 500_000' "$report" "$transport" "$bytes"
done

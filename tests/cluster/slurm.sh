#!/usr/bin/env bash
# The manual's batch scripts on a Slurm of one node, which is told that it has four CPUs.
# usage: slurm.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/cluster/isolate.sh
. "$(dirname "$0")/isolate.sh"
cd "$work"

hostname node
ip address add 127.0.0.2/8 dev lo  # the resolver wants an address besides 127.0.0.1
printf '%s\n' '127.0.0.1 localhost' '127.0.0.2 node' >hosts
mount --bind hosts /etc/hosts
mkdir state spool
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=node
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
AuthInfo=cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=node CPUs=4
PartitionName=all Nodes=node Default=YES
CONF
export SLURM_CONF=$work/slurm.conf PATH=$build/bin:$PATH OMPI_MCA_btl=self,vader
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &

# await WHAT COMMAND...
await() {
  for _ in {1..300}; do
    if "${@:2}" &>/dev/null; then return; fi
    sleep 1
  done
  tail -n 20 ./*.log ./*.out >&2
  echo "gave up waiting for $1" >&2
  exit 1
}
is_idle() { [[ $(sinfo -h -o %t) == idle && ! $(squeue -h) ]]; }
field() { grep -Po "\"$1\": ?\"?\K\w+" "$2" | xargs; }

# from_manual N: its batch script of that number. Options on the command line win over the script's.
from_manual() { awk -v n="$1" '/^#!\/bin\/bash/ { on = ++count == n } /^```/ { on = 0 } on' "$source/docs/running.md"; }
submit() { sbatch --parsable --nodes=1 --ntasks-per-node=2 --cpus-per-task=2 "$@"; }

await "the node" is_idle
echo "== heddle-poisson"
from_manual 1 | sed "s|pipe.re2|'$source/tests/fuzz/cubes2.msh'|" >poisson.sh
submit --output=poisson.out poisson.sh
await "the solve" is_idle
cat poisson.out
[[ $(field ranks poisson.out) == 2 && $(field threads poisson.out) == 2 ]]

echo "== heddle-flow, signalled and requeued"
cp "$source/examples/flow/cases/vortex.ini" case.ini
mkdir whole
(cd whole && OMP_NUM_THREADS=1 heddle-flow ../case.ini --json >../whole.out 2>&1)
from_manual 2 >flow.sh
job=$(submit --output=flow.out flow.sh)
await "the first step" compgen -G '*-residuals.*'
scancel --signal=USR1 "$job"
await "the end of the job" is_idle
grep -E 'steps|finished|checksum' flow.out
[[ $(field finished flow.out) == "false true" ]]
[[ $(field checksum flow.out) == *" $(field checksum whole.out)" ]]

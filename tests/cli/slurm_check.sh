#!/bin/bash
# Runs docs/examples/slurm under a one-node Slurm of its own, in a network namespace that has only loopback.
# It needs root and Debian's slurmctld, slurmd, slurm-client and munge, so it is not among the usual tests.
if [ -z "${FOLDSPAN_OWN_NETWORK:-}" ]; then
    FOLDSPAN_OWN_NETWORK=1 exec unshare --net "$0"
fi
# shellcheck source=tests/cli/batch_support.sh
source "$(dirname "$0")/batch_support.sh"
examples=$project/docs/examples/slurm
patience=400

daemons=()
stop_slurm() {
    scancel --user=root || true
    kill "${daemons[@]}"
    wait
    rm -rf "$scratch"
}

start_slurm() {
    ip link set lo up
    # The resolver offers no IPv4 address while 127.0.0.1 is the only one.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$scratch"
    export SLURM_CONF=$scratch/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 RealMemory=4096
PartitionName=all Nodes=node Default=YES
END
    trap stop_slurm EXIT
    mungekey --keyfile="$scratch/munge.key"
    munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
        --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" 2>munge.log &
    daemons+=($!)
    await test -S munge.socket
    slurmctld -D 2>slurmctld.log &
    daemons+=($!)
    slurmd -D -N node 2>slurmd.log &
    daemons+=($!)
    patience=30 await is_idle
}

is_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }
is_in_state() { [ "$(squeue --noheader --jobs="$1" --format=%T)" = "$2" ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }

enter() {
    echo "$1"
    mkdir "$scratch/$1"
    cd "$scratch/$1"
}

start_slurm
columns=(--target fat --group sample --ignore grade)
study=("$data" "${columns[@]}" --model 'pls(components=8)' --model 'forest(trees=20)' --bootstrap 150)
foldspan run "${study[@]}" --json whole.json >/dev/null 2>&1

enter requeue
job=$(sbatch --parsable "$examples/requeue.sbatch" "${study[@]}")
await has_results "saved-$job"
scancel --signal=USR1 "$job"
await is_in_state "$job" PENDING
# Slurm would hold a requeued job back for two minutes. It refuses one that restarts within the same second.
scontrol update JobId="$job" StartTime=now+3
await queue_is_empty
same_numbers ../whole.json result.json
(($(run_fact result.json splits_reused) > 0)) || fail "the requeued job began anew"
grep -E 'stopped|resuming' "slurm-$job.out"

enter stuck
job=$(sbatch --parsable "$examples/requeue.sbatch" "$data" "${columns[@]}" --model 'boost(trees=1000000)')
await test -d "saved-$job"
scancel --signal=USR1 "$job"
await is_in_state "$job" PENDING
scontrol update JobId="$job" StartTime=now+3
await queue_is_empty
grep 'finished no fit' "slurm-$job.out"

enter default_threads
sbatch --quiet --ntasks=1 --wrap "foldspan run $data ${columns[*]} --model baseline --json result.json"
await queue_is_empty
[ "$(run_fact result.json threads)" -eq 1 ] || fail "the job took more CPUs than it was given"

enter shards
array=$(sbatch --parsable "$examples/shards.sbatch" "${study[@]}")
sbatch --quiet --dependency="afterok:$array" "$examples/merge.sbatch"
await queue_is_empty
same_numbers ../whole.json result.json

enter files
mkdir tables
for file in {1..40}; do
    awk -v file="$file" 'BEGIN { srand(file) } NR == 1 || rand() < 0.3' "$data" >"tables/$file.csv"
done
ls tables/*.csv >files.txt
array=$(sbatch --parsable "$examples/files.sbatch" files.txt "${columns[@]}" --repeats 1 \
    --model 'pls(components=8)' --model 'ridge(alpha=0.001)' --model baseline)
sbatch --quiet --dependency="afterok:$array" "$examples/compare.sbatch"
await queue_is_empty
[ "$(jq '.across.data_sets | length' across.json)" -eq 40 ] || fail "the comparison lacks some of the 40 files"

enter mpi
sbatch --quiet --nodes=1 --ntasks-per-node=2 "$examples/mpi.sbatch" "${study[@]}"
await queue_is_empty
same_numbers ../whole.json result.json
[ "$(run_fact result.json ranks)" -eq 2 ] || fail "the job did not run on 2 ranks"
echo "passed"

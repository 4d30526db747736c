#!/bin/bash
# One long run that outlives the time limit and preemption by queueing itself again.
#   sbatch requeue.sbatch table.csv --target fat --model forest --bootstrap 100000
#SBATCH --job-name=foldspan
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=USR1@60

saved=saved-$SLURM_JOB_ID
stored=$(foldspan run "$@" --checkpoint "$saved" --dry-run --json - | grep -m 1 '"reused"') || exit
if [ -f "$saved.before" ] && [ "$stored" = "$(cat "$saved.before")" ]; then
    echo "The last round finished no fit, and another would not either. Ask for a longer --time." >&2
    exit 1
fi

# --signal goes to job steps, so foldspan has to run as one. From Slurm 22.05, srun must be told the CPUs again.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" foldspan run "$@" --checkpoint "$saved" --json result.json
status=$?

# 3 means stopped and resumable. A requeued job keeps its number, and so its checkpoint.
if [ "$status" -eq 3 ]; then
    echo "$stored" >"$saved.before"
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"

#!/bin/bash
# One run, spread over an array. merge.sbatch joins the parts once all are done.
#   array=$(sbatch --parsable shards.sbatch table.csv --target fat --model forest --bootstrap 100000)
#   sbatch --dependency="afterok:$array" merge.sbatch
# The parts go to the folder "shards". For a second study beside it, export another CHECKPOINT.
# To redo only some shards, keep their number: SHARDS=8 sbatch --array=2,5 shards.sbatch ...
#SBATCH --job-name=foldspan-shard
#SBATCH --array=0-7
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --time=04:00:00
#SBATCH --requeue

exec foldspan run "$@" --checkpoint "${CHECKPOINT:-shards}" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}"

#!/bin/bash
# The same models on 40 data files, one a task. compare.sbatch then ranks the models across them.
#   ls tables/*.csv > files.txt
#   array=$(sbatch --parsable files.sbatch files.txt --target fat --model ridge --model pls --model forest)
#   sbatch --dependency="afterok:$array" compare.sbatch
#SBATCH --job-name=foldspan-file
#SBATCH --array=1-40
#SBATCH --cpus-per-task=1
#SBATCH --mem=500M
#SBATCH --time=01:00:00
#SBATCH --requeue

set -e
file=$(sed -n "${SLURM_ARRAY_TASK_ID}p" "$1")
shift
mkdir -p results
exec foldspan run "$file" "$@" --checkpoint "saved/$SLURM_ARRAY_TASK_ID" --json "results/$SLURM_ARRAY_TASK_ID.json"

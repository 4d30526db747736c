#!/bin/bash
# Joins what shards.sbatch computed. It needs no data file.
#SBATCH --job-name=foldspan-merge
#SBATCH --mem=1G
#SBATCH --time=00:10:00

exec foldspan merge "${CHECKPOINT:-shards}" --json result.json --html report.html

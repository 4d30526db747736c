#!/bin/bash
# Ranks the models across the results of files.sbatch.
#SBATCH --job-name=foldspan-compare
#SBATCH --mem=1G
#SBATCH --time=00:10:00

exec foldspan compare results/*.json --json across.json --html across.html

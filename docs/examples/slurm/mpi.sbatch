#!/bin/bash
# One run on several nodes: a rank on each, with threads inside it. Submit it again to resume.
#   sbatch mpi.sbatch table.csv --target fat --model forest --permutations 9999
#SBATCH --job-name=foldspan-mpi
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --time=04:00:00

# Without --bind-to none, Open MPI may hold each rank to one core.
exec mpirun --bind-to none foldspan-mpi run "$@" --checkpoint saved --json result.json

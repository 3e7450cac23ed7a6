#!/bin/bash
# One worker for each GPU. Options come from canonball.toml in the folder that this is submitted
# from, or from variables:
#   CANONBALL_SERVER=https://… CANONBALL_TOKEN_FILE=worker.token sbatch --array=0-15 workers.sbatch
#SBATCH --job-name=canonball
#SBATCH --array=0-3
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append
#SBATCH --output=canonball-%A_%a.log
set -u

# A job that holds a GPU and cannot use it should give it back. An empty value requires none.
gpu=${CANONBALL_REQUIRE_GPU-any}
unset CANONBALL_REQUIRE_GPU

# A spool must be found again on whichever node, also by a later submission of the same job name.
name=$SLURM_JOB_NAME-$SLURM_ARRAY_TASK_ID
canonball worker --name "$name" --spool "spools/$name" --jobs "$SLURM_CPUS_PER_TASK" ${gpu:+--require-gpu "$gpu"} &
worker=$!

# Slurm requeues a job that it preempts, but not one that reaches its time limit. A second signal
# would cut the worker's draining short, so it is left to Slurm to send the one.
trap 'scontrol requeue "$SLURM_JOB_ID"' USR1
trap : TERM
until wait "$worker"; do
    status=$?
    kill -0 "$worker" 2>/dev/null || exit "$status"
done

#!/bin/bash
#SBATCH --job-name=breakout
#SBATCH --requeue
#SBATCH --signal=B:USR1@30
#SBATCH --open-mode=append

SWEEP_ENVIRONMENT

# USR1 means that time is nearly up: save, and ask to be queued again. TERM means that the task was
# cancelled or pre-empted: save, and leave the rest to Slurm.
trap 'out_of_time=1; kill -USR1 "$sweep"' USR1
trap 'kill -TERM "$sweep"' TERM

# In the background, because bash holds back a trap while a command runs in the foreground.
SWEEP_COMMAND --shard "$((SWEEP_OFFSET + SLURM_ARRAY_TASK_ID))/SWEEP_RUNS" &
sweep=$!

# A signal ends a wait early.
while kill -0 "$sweep" 2>/dev/null; do wait "$sweep"; done
wait "$sweep"
status=$?

if [ "$status" -ne 0 ] && [ -n "${out_of_time:-}" ]; then
  exec scontrol requeue "${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}"
fi
exit "$status"

#!/usr/bin/env bash
#SBATCH --job-name=carbon-12
#SBATCH --ntasks=1093
#SBATCH --mem-per-cpu=3G
#SBATCH --time=04:00:00
#
# The ground state of 12C with AV18 and Urbana IX: optimise, VMC, then GFMC with the density profile.
# Submit it from an empty folder. Each stage resumes from its checkpoint, and the job submits itself
# again until all three are done. To try it on a workstation:
#   NUCLEUS=6Li WALKERS=256 ERROR=1 LAUNCH='mpirun -n 3' RESUBMIT=bash JOB_SECONDS=60 carbon-12.sh
set -euo pipefail
# 1,024 clients, one for each unit, and 69 servers, each with room for its clients' split samples.
export ADLB_SERVER_RATIO=15
nucleus=${NUCLEUS:-12C} walkers=${WALKERS:-8192} error=${ERROR:-0.6}
job_seconds=${JOB_SECONDS:-13500} # the time limit, less a margin
read -ra launch <<<"${LAUNCH:-srun}"

# stage OUTPUT ARGUMENT...: the output appears only when its stage is finished.
stage() {
    local output=$1 left=$((job_seconds - SECONDS)) resume=()
    [[ -e $output ]] && return
    [[ -e $output.checkpoint ]] && resume=(--resume "$output.checkpoint")
    ((left <= job_seconds / 10)) ||
        "${launch[@]}" adlb-gfmc "${@:2}" --nucleus "$nucleus" --potential av18+uix \
            --walkers "$walkers" --output "$output" --walltime "$left" "${resume[@]}"
    [[ -e $output ]] || exec "${RESUBMIT:-sbatch}" "$0"
}

stage trial.txt optimise --iterations "${ITERATIONS:-60}"
stage vmc.h5 vmc --parameters trial.txt --target-error "$error" --plot vmc.pdf
stage gfmc.h5 gfmc --parameters trial.txt --target-error "$error" --plot gfmc.pdf

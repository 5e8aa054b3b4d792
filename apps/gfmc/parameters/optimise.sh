#!/usr/bin/env bash
# Remakes the built-in trial parameters, or those whose file name matches a pattern:
#   PATH=build/bin:$PATH apps/gfmc/parameters/optimise.sh [PATTERN]
set -euo pipefail
folder=$(dirname "${BASH_SOURCE[0]}")
pattern=${1:-}

# optimise NUCLEUS POTENTIAL [FLAG...]
optimise() {
    [[ $1-$2.txt == *"$pattern"* ]] || return 0
    echo "$1 $2" >&2
    adlb-gfmc optimise --nucleus "$1" --potential "$2" --force \
        --output "$folder/$1-$2.txt" "${@:3}" >/dev/null
}

for potential in av18{+uix,} av8p av6p av4p {n2lo-1.0,n2lo-1.2,nv2-ia}{+3n,} minnesota volkov mt-v; do
    optimise 3H "$potential" --untuned
    optimise 4He "$potential" --untuned
done

for potential in av8p minnesota; do
    optimise 6Li $potential --untuned --parameters "$folder/4He-$potential.txt" --walkers 256 \
        --iterations 100
done

# refine NUCLEUS POTENTIAL WALKERS ITERATIONS: goes on from the set that is built in. The first of
# each was its nearest neighbour's.
refine() {
    optimise "$1" "$2" --walkers "$3" --iterations "$4" --warm-up 6
}

refine 6He av18+uix 128 90
refine 6Li av18+uix 192 90
refine 7Li av18+uix 96 60
refine 8He av18+uix 48 60
refine 8Be av18+uix 64 80
refine 8Be nv2-ia+3n 64 70

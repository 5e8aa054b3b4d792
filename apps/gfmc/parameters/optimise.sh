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
    adlb-gfmc optimise --nucleus "$1" --potential "$2" --untuned --force \
        --output "$folder/$1-$2.txt" "${@:3}" >/dev/null
}

for potential in av18{+uix,} av8p av6p av4p {n2lo-1.0,n2lo-1.2,nv2-ia}{+3n,} minnesota volkov mt-v; do
    optimise 3H $potential
    optimise 4He $potential
done

# optimise_p_shell NUCLEUS POTENTIAL WALKERS: starts from the alpha particle's parameters.
optimise_p_shell() {
    optimise "$1" "$2" --parameters "$folder/4He-$2.txt" --walkers "$3" --iterations 100
}

optimise_p_shell 6Li av18+uix 256
optimise_p_shell 6Li av8p 256
optimise_p_shell 6Li minnesota 256
optimise_p_shell 8Be av18+uix 64
optimise_p_shell 6He av18+uix 128

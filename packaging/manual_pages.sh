#!/usr/bin/env bash
# manual_pages.sh FOLDER VERSION PROGRAM...: writes a man page from the --help of each program and
# of each of its commands, and the library's from docs/api.md.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=cmake/mpi_environment.sh
source "$here/../cmake/mpi_environment.sh"
folder=$1 version=$2
shift 2
rm -rf "$folder"
mkdir -p "$folder"/man{1,3}

# The layout that help2man recognises: one line an option, and headings at the margin.
export ARGP_HELP_FMT=rmargin=2000,opt-doc-col=60,header-col=0,no-dup-args-note

# program_page PROGRAM [COMMAND]
program_page() {
    local name summary
    name=$(basename "$1")${2:+-$2}
    summary=$("$@" --help | sed -E '/^(Usage|  or):/d' | sed -nE '1 { s/[.:;]( .*|$)//; p }')
    help2man --no-info --source "adlb $version" --version-string "$version" \
        --include <(printf '[NAME]\n%s \\- %s\n[SEE ALSO]\n.BR adlb (3)\n' "$name" "$summary") \
        "${*@Q}" >"$folder/man1/$name.1"
}

for program; do
    program_page "$program"
    help=$("$program" --help)
    [[ ${help%%$'\n'*} == *COMMAND* ]] || continue
    sed -nE '/^Common options/q; s/^  ([a-z]+) .*/\1/p' <<<"$help" | while read -r command; do
        program_page "$program" "$command" </dev/null
    done
done

# A terminal is too narrow for the tables, so each row becomes a term and its definition.
{
    printf '# NAME\n\nadlb - a work pool for MPI programs\n\n# DESCRIPTION\n'
    sed -E '1,3d; s/…/.../g; s/\[([^]]*)\]\([^)]*\)/\1/g' "$here/../docs/api.md" | awk -F ' ?\\| ?' '
        !/^\|/ { rows = 0; print; next }
        ++rows == 1 { split($0, heading) }
        rows > 2 {
            printf "%s\n: %s", $2, $(NF - 1)
            for (i = 3; i < NF - 1; i++) printf "; %s: %s", tolower(heading[i]), $i
            print "\n"
        }'
} | lowdown -s -Tman --out-no-smarty -M title=ADLB -M section=3 -M source="adlb $version" \
    -o "$folder/man3/adlb.3"

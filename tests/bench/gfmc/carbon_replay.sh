#!/usr/bin/env bash
# Times 12C's strands and pieces here, and replays a whole GFMC run in the simulator: set-up,
# warm-up, VMC and the paths. Generations do not overlap, so each kind is simulated once.
# Efficiency is the time of the work, done the cheaper way, over that of all clients, so what
# splitting adds counts as lost.
# For 0.1 MeV from a quarter of a million walkers on 131,072 ranks it must be at least 90%.
source "$ADLB_SOURCE/tests/bench/support.sh"
command -v adlb-simulate >/dev/null || exit 77

shopt -s inherit_errexit
ranks=131072 walkers=253440
adlb-gfmc gfmc --nucleus 12C --potential av18+uix --walkers $walkers --target-error 0.1 --tuning off \
    --estimate --json | tee costs.json
lanes=$(jq .packet_walkers costs.json)

# Allowances, for the sums and the branching after a generation, and for a packet's owner to join
# its strands and find the densities. Units take 3% more or less than was measured.
between_generations=0.1 join=0.25

# replay PACKETS STRANDS: prints the efficiency. With one strand, a packet's steps are not split.
replay() {
    local generations work flags
    jq -r --argjson strands "$2" --argjson join $join '
        def range: "\(. * 0.97):\(. * 1.03)";
        . as $run | ((.pieces - 1) * .piece_seconds + .triples_seconds) as $energy | .phases[] |
        [.generations, ([.packet_seconds, .strand_seconds * $run.packet_walkers] | min)
                       + (if .measures then $energy else 0 end),
         "--sample-seconds=\(if $strands > 1 then .strand_seconds else .packet_seconds end | range)",
         "--strand-bytes=\(.walker_bytes) --strand-answer-bytes=\(.strand_answer_bytes)",
         if .measures then
             "--parts=\($run.pieces - 1) --unit-seconds=\($energy / ($run.pieces - 1) | range)",
             "--prefix-bytes=\($run.common_bytes) --answer-bytes=\($run.answer_bytes)",
             "--join-seconds=\($join)"
         else "--parts=0" end] | join(" ")' costs.json |
        while read -r generations work flags; do
            # shellcheck disable=SC2086 # several flags
            adlb-simulate --workload gather --ranks $ranks --ranks-per-node 128 --samples "$1" \
                --strands "$2" $flags --json --quiet </dev/null |
                jq -c "{generations: $generations, work: ($1 * $work), clients: (.ranks - .servers),
                        seconds: .simulated_seconds, busy: .efficiency, busiest_link_bytes}"
        done | tee phases.json >&2
    jq -s --slurpfile costs costs.json "
        (map(.generations * (.seconds + $between_generations)) | add + \$costs[0].set_up_seconds)
        as \$wall | (map(.generations * .work / .clients) | add) / \$wall" phases.json
}

packets=$((walkers / lanes))
split=$(replay $packets "$lanes")
whole=$(replay $packets 1)
printf '%d packets on %d ranks, simulated efficiency: %.3f with whole steps, %.3f in strands\n' \
    $packets $ranks "$whole" "$split"
target "12C on 131,072 ranks, simulated efficiency" "$split" '>=' 0.9
all_targets_met

"""10B and 12C. Eight short paths give no energy to quote."""

from pathlib import Path

from support.programs import run


def test_they_have_their_quantum_numbers():
    run("gfmc_symmetry 10B 12C", timeout=7200)


def test_their_walkers_alone_have_the_bits_of_a_packet():
    run("gfmc_strand 10B 12C", timeout=7200)


def test_a_unit_of_carbon_is_split_over_ranks_in_under_2_gib_each():
    command = "time -a -o peaks -f %M adlb-gfmc gfmc --nucleus 12C --potential av18+uix --walkers 8"
    flags = "--warm-up 2 --tau 0.005 --release 4 --steps 1 --threads 1 --json"
    result = run(command, flags, ranks=3, timeout=7200).json
    peaks_kib = [int(peak) for peak in Path("peaks").read_text().split()]
    print(f"{result['seconds']:.0f} s, peak KiB of each rank: {peaks_kib}")
    assert result["split"] and result["finished"]
    assert result["variational"]["kinetic"] > 0
    assert result["mixed"]["kinetic"] > 0
    assert len(peaks_kib) == 3
    assert max(peaks_kib) < 2 * 1024 * 1024

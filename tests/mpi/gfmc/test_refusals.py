"""Bad input ends the run with its cause, and parameter files are read as people save them."""

from pathlib import Path

import pytest

from support.gfmc import gfmc
from support.programs import run

HELIUM = "vmc --nucleus he-4 --potential AV8P --walkers 16 --warm-up 1 --steps 1"


def test_an_unknown_nucleus_ends_all_ranks():
    cause = 'no nucleus "13C".*2H, 3H, 3He, and all from 4He to mass 12'
    gfmc(HELIUM, "--nucleus 13C", ranks=3, fails=cause)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (
            "--potential av14",
            'no potential "av14".*av18, av8p, av6p, av4p, n2lo-1.0, .*volkov and mt-v',
        ),
        ("--spin 1", "only its ground state"),
        ("--nucleus 6Li --spin 4", "no state with this spin"),
        ("--nucleus 7Li --spin 1", "needs 1/2, 3/2"),
        ("--tau 0.1", "tau does not apply to the vmc"),
        ("--output kept.h5", "kept.h5"),
    ],
)
def test_bad_flags_are_refused(flags, cause):
    Path("kept.h5").touch()
    gfmc(HELIUM, flags, fails=cause)


@pytest.mark.parametrize("instruction_set", [None, "generic"])
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{HELIUM} --nucleus 10B --memory 64M", "would need .* GiB and has"),
        ("gfmc --nucleus 8Be --potential av8p --walkers 2000000000", "would need"),
        (f"{HELIUM} --target-error 0.1", "needs 32 units .* --walkers 256"),
    ],
)
def test_limits_hold_for_any_width_of_vector(command, cause, instruction_set):
    gfmc(command, env={"ADLB_SIMD": instruction_set}, fails=cause)


def test_a_negative_distance_is_refused():
    run("adlb-gfmc potential --potential av18 --r 1,-2", fails="--r ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# mine\nscale_01 1\nscale 2\n", "bad.txt:3: there is no parameter"),
        ("scale_01 99\n", "bad.txt:1: scale_01 must be from"),
        ("scale_01 1\nscale_01 1.1\n", "bad.txt:2: .*twice"),
        ("scale_01 1,1\n", "bad.txt:1: "),
        ("", "holds no parameters"),
    ],
)
def test_a_bad_parameter_file_is_refused(text, cause):
    Path("bad.txt").write_text(text)
    gfmc(HELIUM, "--parameters bad.txt", fails=cause)


def test_an_untidy_parameter_file_reads_as_a_tidy_one():
    Path("untidy.txt").write_bytes(b'\xef\xbb\xbf\r\nSCALE_01;1.5\r\n\r\n"scale_11"\t0.5')
    Path("tidy.txt").write_text("scale_01 1.5\nscale_11 0.5\n")
    untidy, tidy = (gfmc(HELIUM, "--parameters", name).json for name in ("untidy.txt", "tidy.txt"))
    assert untidy["energy"] == tidy["energy"] != gfmc(HELIUM).json["energy"]


def test_the_estimate_is_of_the_right_order():
    estimate = gfmc("gfmc --nucleus 3H --potential av8p --estimate").json
    assert 0 < estimate["core_hours"] < 1
    assert estimate["client_bytes"] < 2e8
    assert estimate["energy_spread"] > 1
    assert estimate["sample_seconds"] > estimate["energy_seconds"] > 0
    assert estimate["usable_cores"] == 32

"""A result that should not be trusted says so, with the cause and what to change."""

from pathlib import Path

import h5py
import pytest

from support.compare import assert_close
from support.gfmc import gfmc
from support.programs import SANITIZED, run

TRITON = "gfmc --nucleus 3H --warm-up 8 --steps 1"
UNTUNED = "--potential volkov --untuned"


def assert_doubted(outcome, cause, advice):
    assert outcome.json["error_reliable"] is False
    message = outcome.json["doubts"][cause]
    assert advice in message and message in outcome.stderr


@pytest.mark.parametrize(
    ("flags", "cause", "advice"),
    [
        ("--potential av8p --walkers 64", "sets", "--walkers 256"),
        ("--potential av8p --walkers 256 --tau 2", "signs", "--constraint on"),
        (f"{UNTUNED} --walkers 16 --unit-walkers 1 --tau 2", "weights", "more --walkers"),
        ("--potential av8p --walkers 256 --tau 0.04", "plateau", "longer --tau"),
    ],
)
def test_the_cause_is_named(flags, cause, advice):
    assert_doubted(gfmc(TRITON, flags), cause, advice)


@pytest.mark.skipif(SANITIZED, reason="statistical")
def test_an_energy_that_is_still_falling_has_no_plateau():
    outcome = gfmc("gfmc --nucleus 3H --warm-up 8 --steps 3200", UNTUNED)
    assert_doubted(outcome, "plateau", "still falling")
    result = outcome.json
    errors = [result["energy_error"], result["drift_error"]]
    assert_close(result["energy"] + result["drift"], -8.4649, sigmas=4, errors=errors)


def test_an_energy_that_a_longer_release_changes_is_doubted():
    Path("poor.txt").write_text("tensor_scale_10 3\n")
    flags = "--parameters poor.txt --warm-up 8 --tau 0.002 --constraint on --release 10 --steps 16"
    outcome = gfmc("gfmc --nucleus 2H --potential av8p", flags)
    assert_doubted(outcome, "release", "--release 20")
    assert outcome.json["release_change"] < -3 * outcome.json["release_change_error"]


def test_text_and_hdf5_carry_the_doubt():
    short = (TRITON, "--potential av8p --walkers 256 --tau 0.002 --output result.h5")
    assert "not reliable; see the warning on: plateau." in run("adlb-gfmc", short).stdout
    with h5py.File("result.h5") as file:
        assert file.attrs["error_reliable"] == 0
        assert file.attrs["doubts"].startswith("plateau: E(tau) shows no plateau")


def test_a_collapsed_sample_does_not_meet_a_target_error():
    flags = "--walkers 32 --unit-walkers 1 --warm-up 8 --tau 1 --target-error 1000"
    assert gfmc("gfmc --nucleus 3H", UNTUNED, flags).json["effective_families"] >= 10


@pytest.mark.skipif(SANITIZED, reason="statistical")
def test_small_and_large_units_branch_alike():
    """A poor deuteron on a long path, whose weights collapse unless they spread between units."""
    Path("poor.txt").write_text("tensor_scale_10 0.3\n")
    flags = "--parameters poor.txt --warm-up 8 --steps 1 --walkers 1024 --tau 1 --constraint on"
    small, large = (
        gfmc("gfmc --nucleus 2H --potential av8p", flags, "--unit-walkers", unit).json
        for unit in (2, 32)
    )
    for result in (small, large):
        assert result["effective_families"] > 10
        assert result["energy_error"] < 0.5
        assert_close(result["energy"], -2.2422, sigmas=4, errors=[result["energy_error"]])
    assert_close(small["mean_sign"], large["mean_sign"], atol=0.03)

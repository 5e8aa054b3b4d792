"""Trial parameters that were optimised for something else are never used in silence."""

from pathlib import Path

import h5py
import pytest

from support.gfmc import gfmc
from support.programs import SOURCE, run

BRIEF = "vmc --walkers 1 --unit-walkers 1 --warm-up 1 --steps 1"
FILES = SOURCE / "apps/gfmc/parameters"
TRITON = "3H (J = 1/2, T = 1/2) with av8p"
LITHIUM = "6Li (J = 1, T = 0) with av8p"


@pytest.mark.parametrize(
    ("flags", "source", "optimised_for", "borrowed"),
    [
        ("--nucleus 2H", "exact", None, False),
        ("--nucleus 3He --no-coulomb", "built-in", TRITON, False),
        ("--nucleus 3H --potential av8p+uix", "built-in", TRITON, True),
        ("--nucleus 6Li --spin 3", "built-in", LITHIUM, True),
        ("--nucleus 5He", "built-in", LITHIUM, True),
        ("--nucleus 3H --potential av8p+uix --untuned", "untuned", None, False),
        ("--nucleus 3H --potential av8p+uix --parameters part.txt", "file", TRITON, True),
        (("--nucleus 4He --parameters", FILES / "3H-av8p.txt"), "file", TRITON, True),
        (("--nucleus 3H --parameters", FILES / "3H-av8p.txt"), "file", TRITON, False),
    ],
)
def test_the_origin_is_reported(flags, source, optimised_for, borrowed):
    Path("part.txt").write_text("scale_01 1\n")
    outcome = gfmc(BRIEF, "--potential av8p", flags)
    origin = outcome.json["trial_parameters"]
    assert ("--parameters" in origin.pop("advice", "")) == borrowed
    assert origin == {"source": source, "optimised_for": optimised_for, "borrowed": borrowed}
    assert (f"borrowed from {optimised_for}" in outcome.stderr) == borrowed


def test_text_and_hdf5_tell_of_it_until_the_advice_is_taken():
    system = "--nucleus 3H --potential av8p+uix"
    text = run("adlb-gfmc", BRIEF, system, "--output result.h5").stdout
    assert f"optimised for {TRITON}\nThey are borrowed: use --tuning on" in text
    with h5py.File("result.h5") as file:
        assert file.attrs["trial_parameters_borrowed"] == 1
        assert file.attrs["trial_parameters_optimised_for"] == TRITON
        assert "run optimise" in file.attrs["trial_parameters_advice"]
    tuning = gfmc("optimise", system, "--walkers 16 --warm-up 1 --iterations 2 --output own.txt")
    assert tuning.stderr == ""
    own = run("adlb-gfmc", BRIEF, system, "--parameters own.txt")
    assert "borrowed" not in own.stdout + own.stderr


def test_a_checkpoint_keeps_parameters_that_are_no_longer_built_in():
    system = "--nucleus 3H --potential av8p"
    Path("earlier.txt").write_text("scale_01 0.9\n")
    earlier = gfmc(BRIEF, system, "--parameters earlier.txt --checkpoint state").json
    resumed = gfmc(BRIEF, system, "--steps 48 --resume state").json
    assert resumed["trial_parameters"]["source"] == "checkpoint"
    assert resumed["samples"] > earlier["samples"]
    same = gfmc(BRIEF, system, "--steps 48 --parameters earlier.txt").json
    assert resumed["energy"] == same["energy"]

"""A run that is stopped and resumed, on other ranks, ends as one that was never stopped."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support.compare import assert_close
from support.gfmc import bits, gfmc
from support.programs import SOURCE, run
from support.samples import unpack

TRITON = "gfmc --nucleus 3H --potential av18+uix --warm-up 1 --tau 0.04 --constraint on"
ONE_GENERATION = "--walltime 0.001"

# The first release wrote stored/ with these flags and --steps 80, and stopped after the first
# measurement of GFMC. Its 32 replicas have three units each, in groups of two and one.
STORED = f"{TRITON} --walkers 96 --unit-walkers 1 --resume state"
FIRST_SUMS = 417  # of a row, before version 4
STORED_FIRST_ENERGY = [-8.537436706119282, 0.46384056421816533]

# stored_3/ is a finished run of --steps 4, from before there were moments.
THIRD = (
    "gfmc --nucleus 3H --potential av18+uix --walkers 32 --unit-walkers 4 --warm-up 4 --tau 0.002"
    " --resume state"
)
THIRD_RESULT = {
    "energy": -8.648503568295157,
    "proton_radius": 1.420017921216798,
    "proton_radius_error": 0.30487208232571894,
    "neutron_radius": 1.5120840223994945,
}


def test_gfmc_resumes_at_any_generation():
    flags = (TRITON, "--walkers 128 --steps 160")
    part = gfmc(flags, ONE_GENERATION, "--checkpoint state")
    for _ in range(4):
        assert part.json["finished"] is False
        assert part.json["error_reliable"] is False
        part = gfmc(flags, ONE_GENERATION, "--resume state")
    gfmc(flags, ONE_GENERATION, "--resume state", ranks=3)
    with h5py.File("state") as state:
        assert state["kept/GFMC/state"][1] == 3, "it should be between two measurements"
    assert bits(flags, "--resume state") == bits(flags)
    gfmc(flags, "--potential av8p --resume state", fails="potential")


def test_the_optimiser_resumes():
    tuning = "optimise --nucleus 3H --potential mt-v --walkers 64 --warm-up 1 --iterations 4"
    assert gfmc(tuning, ONE_GENERATION, "--checkpoint tuning").json["finished"] is False
    run("adlb-gfmc", tuning, ONE_GENERATION, "--resume tuning")
    whole = run("adlb-gfmc", tuning).stdout
    assert "scale_01" in whole
    assert run("adlb-gfmc", tuning, "--resume tuning").stdout == whole


def test_the_batch_script_submits_itself_until_it_is_done():
    settings = {"NUCLEUS": "3H", "WALKERS": 256, "ERROR": 1, "ITERATIONS": 4}
    settings |= {"LAUNCH": "env", "RESUBMIT": "bash", "JOB_SECONDS": 1}
    run(SOURCE / "examples/gfmc/carbon-12.sh", env=settings)
    assert Path("gfmc.h5").stat().st_size > 0
    assert Path("gfmc.pdf").stat().st_size > 0


@pytest.fixture
def stored():
    unpack(Path(__file__).with_name("stored"), ".")


def saved_paths():
    """The weights, and a row of bytes for each walker."""
    (part,) = Path("state.walkers").iterdir()
    with h5py.File(part) as file:
        weights, walkers = (
            np.concatenate([groups[str(index)] for index in range(len(groups))])
            for groups in (file["paths/weights"], file["paths/walkers"])
        )
    return weights, walkers.reshape(len(weights), -1)


def test_the_first_releases_paths_outlast_a_return_to_vmc(stored):
    weights, walkers = saved_paths()
    with h5py.File("state") as state:
        sums = state["kept/GFMC/rows"][:].reshape(-1, FIRST_SUMS)
    gfmc(STORED, "--steps 160", ONE_GENERATION)
    with h5py.File("state") as state:
        assert state.attrs["format_version"] == 4
        rows = state["kept/GFMC/families"][:].reshape(len(sums), -1)
        assert_close(rows[:, :FIRST_SUMS], sums)
        assert not rows[:, FIRST_SUMS:].any()
        units = state["walkers/paths"][:].reshape(96, -1)
    assert not Path("state.walkers").exists()
    new_weights, tagged = units[:, :8].copy().view(float)[:, 0], units[:, 8:-8]
    assert_close(new_weights, weights)
    assert_close(tagged[:, :-16], walkers)
    assert_close(tagged[:, -16:-8].copy().view(np.uint64)[:, 0], np.arange(96) // 3)


def test_the_first_releases_run_goes_on_from_the_middle_of_a_path(stored):
    result = gfmc(STORED, "--steps 80", ranks=3).json
    assert (result["finished"], result["samples"]) == (True, 96)
    _, first, second = result["history"]
    assert_close([first["energy"], first["energy_error"]], STORED_FIRST_ENERGY, rtol=1e-12)
    assert_close(second["energy"], -8.46, sigmas=4, errors=[second["energy_error"]])
    assert "within units of 1 " in result["doubts"]["checkpoint"]


def test_a_checkpoint_of_version_3_keeps_its_means_and_gives_the_charge_too():
    unpack(Path(__file__).with_name("stored_3"), ".")
    result = gfmc(THIRD, "--steps 4").json
    assert_close([result[key] for key in THIRD_RESULT], list(THIRD_RESULT.values()), rtol=1e-12)
    assert result["charge_radius"] > result["proton_radius"]


def test_a_checkpoint_with_unknown_sums_is_refused():
    unpack(Path(__file__).with_name("stored_3"), ".")
    with h5py.File("state", "r+") as state:
        rows = state.pop("kept/VMC/rows")[:].reshape(-1, FIRST_SUMS)
        state["kept/VMC/rows"] = np.tile(rows, 4).ravel()
    gfmc(THIRD, "--steps 4", fails="from a later release")


@pytest.mark.parametrize(
    ("nucleus", "radius"), [("7Li", 2.1843411036922067), ("8Be", 2.4237677493525753)]
)
def test_a_checkpoint_from_before_the_folded_triples_keeps_its_trial_function(nucleus, radius):
    """stored_3/ holds the end of the warm-up. The radius is what that release went on to."""
    unpack(Path(__file__).with_name("stored_3"), ".")
    flags = "--potential av18+uix --walkers 2 --unit-walkers 1 --warm-up 1 --steps 1"
    result = gfmc(
        "vmc --nucleus", nucleus, flags, "--resume", nucleus, env={"ADLB_SIMD": "generic"}
    )
    assert_close(result.json["proton_radius"], radius, rtol=1e-9)

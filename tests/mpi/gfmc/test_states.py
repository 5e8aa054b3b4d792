"""A run tunes its own trial function, and finds several states of one spin."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from support.compare import assert_close
from support.gfmc import bits, gfmc
from support.programs import run

ONE_GENERATION = "--walltime 0.001"
FEW = "--walkers 32 --unit-walkers 8 --warm-up 1"
TRITON = f"gfmc --nucleus 3H --potential mt-v+uix {FEW} --tau 0.002 --steps 4"
TUNED = f"{TRITON} --iterations 2"
LITHIUM = "vmc --nucleus 6Li --potential minnesota --walkers 64 --warm-up 2 --steps 48"


def test_tuned_parameters_are_kept_and_give_the_same_run_again():
    outcome = gfmc(TUNED, "--output tuned.h5")
    tuned = outcome.json
    origin = tuned["trial_parameters"]
    assert (origin["source"], origin["borrowed"]) == ("tuned", False)
    assert "borrowed" not in outcome.stderr
    assert tuned["energy"] != gfmc(TRITON).json["energy"]
    Path("tuned.txt").write_text(origin["text"])
    for kept, ranks in (("tuned.h5", {"ranks": 2}), ("tuned.txt", {})):
        again = gfmc(TRITON, "--parameters", kept, **ranks).json
        assert again["trial_parameters"]["borrowed"] is False
        assert_close(again["energy"], tuned["energy"], rtol=0)


def test_tuning_resumes_on_other_ranks_and_with_a_further_goal():
    part = gfmc(TUNED, ONE_GENERATION, "--checkpoint state")
    assert (part.json["finished"], part.json["energy"]) == (False, None)
    gfmc(TRITON, ONE_GENERATION, "--resume state")
    gfmc(TRITON, "--tuning off --resume state", fails="tune=1")
    assert bits(TRITON, "--steps 8 --resume state", ranks=3) == bits(TUNED, "--steps 8")


def test_a_checkpoint_that_was_not_tuned_stays_so():
    gfmc(TRITON, ONE_GENERATION, "--checkpoint state")
    longer = gfmc(TRITON, "--steps 100000", ONE_GENERATION, "--resume state").json
    assert longer["trial_parameters"]["borrowed"] is True
    fresh = gfmc(TRITON, "--steps 1000000", ONE_GENERATION, "--checkpoint other").json
    assert fresh["trial_parameters"]["source"] == "tuned"


def test_a_central_force_leaves_each_state_one_component():
    flags = (LITHIUM, "--states 3 --iterations 2")
    gfmc(flags, ONE_GENERATION, "--checkpoint state")
    text = run("adlb-gfmc", LITHIUM, "--resume state --output states.h5").stdout
    result = gfmc(flags).json
    states = result["states"]
    assert result["energy"] == states[0]["energy"]
    for state, component in zip(states, ("3S[2]", "3D[2]", "1P[11]"), strict=True):
        weights = {each["component"]: each["weight"] for each in state["mixture"]}
        assert weights[component] > 0.9
        assert_close(state["excitation_energy"], state["energy"] - result["energy"])
        assert f"{state['energy']:.3f} +-" in text
    assert states[2]["excitation_energy"] > 3 * states[2]["excitation_energy_error"]
    with h5py.File("states.h5") as file:
        assert_close(file["states/energy"][:], [state["energy"] for state in states], rtol=0)
        assert_close(file["states/3/variational/energy"][0], states[2]["energy"], rtol=0)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((LITHIUM, "--states 4"), "at most 3"),
        ((TRITON, "--states 2"), "at most 1"),
        ((LITHIUM, "--iterations 2 --tuning off"), "--iterations needs"),
        ((TRITON, "--nucleus 2H --tuning on"), "nothing to tune"),
        ((TRITON, "--parameters missing.h5"), "missing.h5"),
    ],
)
def test_what_cannot_be_done_is_refused(flags, cause):
    gfmc(flags, fails=cause)


def test_a_result_that_was_not_tuned_gives_no_parameters():
    gfmc(TRITON, "--output plain.h5")
    gfmc(TRITON, "--parameters plain.h5", fails="did not tune")


def test_parameters_are_known_by_the_strengths_that_they_were_tuned_with():
    changed = "--three-body repulsion=0.005"
    gfmc(TUNED, changed, "--output tuned.h5")
    for flags, borrowed in ((changed, False), ("", True)):
        origin = gfmc(TRITON, flags, "--parameters tuned.h5").json["trial_parameters"]
        assert origin["borrowed"] is borrowed


def test_a_transition_keeps_both_sets():
    decay = TRITON.replace("gfmc", "transition --to-nucleus 3He")
    tuned = bits(decay, "--iterations 2")
    for end in ("initial", "final"):
        Path(end).write_text(tuned[end]["trial_parameters"]["text"])
    again = bits(decay, "--parameters initial --to-parameters final")
    assert again["gamow_teller"] == tuned["gamow_teller"]


def test_the_optimiser_resumes_from_the_layout_that_had_eight_components():
    flags = "optimise --nucleus 3H --potential mt-v --walkers 16 --warm-up 1 --iterations 2"
    gfmc(flags, ONE_GENERATION, "--checkpoint state")
    gfmc(flags, ONE_GENERATION, "--resume state")
    with h5py.File("state", "r+") as state:
        kept = state.pop("kept/program/optimisation")[:]
        assert kept[0] == 1, "it should be between the iterations"
        sets = kept[2:-3].reshape(3, -1)[:, :58].ravel()
        state["kept/program/optimiser"] = np.concatenate([kept[:2], sets, kept[-3:], np.zeros(128)])
    assert bits(flags, "--resume state")["parameters"] == bits(flags)["parameters"]

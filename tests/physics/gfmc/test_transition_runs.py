"""A transition that is stopped, tuned, or on an emulated GPU. Five core-seconds."""

from support.compare import assert_close
from support.gfmc import bits, gfmc
from support.transitions import PATH


def test_a_stop_in_either_state_changes_no_bit():
    whole = bits(PATH)
    part = gfmc(PATH, "--walltime 0.001 --checkpoint state").json
    while part["final"]["energy"] is None:
        assert (part["finished"], part["gamow_teller"]) == (False, None)
        part = gfmc(PATH, "--walltime 0.001 --resume state").json
    assert bits(PATH, "--resume state") == whole
    gfmc(PATH, "--to-nucleus 3H --resume state", fails="to_nucleus=3He")


def test_each_state_is_tuned_and_a_checkpoint_remembers_it():
    small = "transition --method vmc --nucleus 3H --to-nucleus 3He --potential volkov --steps 1"
    tuned = small, "--walkers 64 --warm-up 1 --tuning on --iterations 2 --threads 1"
    whole = bits(*tuned)
    assert whole["initial"]["trial_parameters"]["source"] == "tuned"
    assert whole["final"]["trial_parameters"]["optimised_for"].startswith("3He")
    assert gfmc(*tuned, "--walltime 0.001 --checkpoint state").json["fermi"] is None
    assert bits(small, "--threads 1 --resume state")["variational"] == whole["variational"]


def test_walkers_on_a_gpu_follow_those_on_the_cpu():
    small = PATH, "--walkers 4 --unit-walkers 2 --steps 1 --warm-up 1 --device"
    gpu, cpu = (gfmc(small, on, env={"ADLB_GPU": "emulated"}).json for on in ("gpu", "cpu"))
    assert gpu["device"] == "gpu"
    assert_close(gpu["gamow_teller"], cpu["gamow_teller"], rtol=1e-5)

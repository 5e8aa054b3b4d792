"""adlb.gfmc gives the command's bits, alone and on a communicator, and Ctrl-C stops it."""

import signal
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

from support.gfmc import bits, gfmc
from support.programs import BUILD, MPICH, Job, run, unsanitized

pytestmark = unsanitized

PACKAGE = {"PYTHONPATH": BUILD / "python"}
SMALL = {"nucleus": "3H", "potential": "av8p", "walkers": 16, "warm_up": 2, "device": "cpu"}
PATH = SMALL | {"steps": 1, "tau": 0.04, "seed": 5}


@pytest.fixture(scope="module")
def adlb():
    sys.path.insert(0, str(PACKAGE["PYTHONPATH"]))
    return __import__("adlb")


def flags(keywords):
    return [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]


def values(result):
    return {key: value for key, value in result.values.items() if key not in ("seconds", "split")}


@pytest.mark.filterwarnings("ignore")
def test_a_path_has_the_commands_values_arrays_and_figure(adlb):
    found = adlb.gfmc.gfmc(**PATH, constraint=True, threads=1)
    command = "gfmc", flags(PATH), "--constraint on --output theirs.h5 --plot theirs.png"
    assert values(found) == bits(command)
    assert found.plot().png == Path("theirs.png").read_bytes()
    found.save("ours.h5")
    with h5py.File("theirs.h5") as theirs, h5py.File("ours.h5") as ours:
        assert np.array_equal(found.mixed_density_pp, theirs["mixed/density/pp"])
        for name, array in found.arrays.items():
            assert array.tobytes() == theirs[name][:].tobytes() == ours[name][:].tobytes()


def test_optimised_parameters_go_through_a_file_to_vmc_which_warns_of_its_doubts(adlb):
    trial = adlb.gfmc.optimise(**SMALL, iterations=2, threads=1)
    trial.save("ours.txt")
    assert values(trial) == bits("optimise", flags(SMALL), "--iterations 2 --output theirs.txt")
    assert Path("ours.txt").read_text() == Path("theirs.txt").read_text()
    with pytest.warns(adlb.ResultWarning, match="walkers"):
        found = adlb.gfmc.vmc(**SMALL, steps=1, parameters=Path("ours.txt"), threads=1)
    assert values(found) == bits("vmc", flags(SMALL), "--steps 1 --parameters theirs.txt")


@pytest.mark.filterwarnings("ignore")
def test_a_transition_has_the_commands_values(adlb):
    keywords = SMALL | {"to_nucleus": "3He", "method": "vmc", "steps": 1}
    found = adlb.gfmc.transition(**keywords, threads=1)
    assert values(found) == bits("transition", flags(keywords))
    assert list(found["b_gamow_teller"]) == [found.b_gamow_teller, found.b_gamow_teller_error]


def test_two_nucleons_have_the_commands_bits(adlb):
    assert values(adlb.gfmc.deuteron("av18", no_coulomb=True)) == bits(
        "deuteron --potential av18 --no-coulomb"
    )
    for switch in "", "--electromagnetic":
        expected = gfmc("potential --potential av18 --r 0.1,2", switch).json
        found = adlb.gfmc.potential(
            "av18", np.array([0.1, 1, 2])[::2], electromagnetic=switch != ""
        )
        assert {key: list(getattr(found, key)) for key in ("r_fm", *found.columns)} == expected
    grid = np.ones((2, 3))
    assert adlb.gfmc.potential("volkov", grid).r_fm is grid
    assert adlb.gfmc.potential("volkov", grid).v1[1, 2] == adlb.gfmc.potential("volkov", 1).v1


def test_mistakes_raise_errors_that_name_the_keyword(adlb):
    for keywords, cause in [
        ({"nucleus": "13C"}, "no nucleus .*the nuclei are 2H"),
        ({"warm_up": 0.5}, "^warm_up must be"),
        ({"tau": 0.1}, "^tau does not apply"),
        ({"walker": 3}, "walker"),
    ]:
        with pytest.raises(adlb.Error, match=cause):
            adlb.gfmc.vmc(**SMALL | keywords)
    for distances in [-1], [1j], "near":
        with pytest.raises(adlb.Error, match=r"^r must be"):
            adlb.gfmc.potential("av18", distances)


def test_help_lists_what_a_call_takes(adlb):
    assert "average_from" in adlb.gfmc.gfmc.__doc__
    assert "average_from" not in adlb.gfmc.vmc.__doc__
    assert {"12C", "av18", "+uix"} < {*adlb.gfmc.NUCLEI, *adlb.gfmc.POTENTIALS}


@pytest.mark.skipif(MPICH, reason="mpi4py is Open MPI's")
def test_every_rank_of_a_communicator_gets_the_result_or_the_error():
    script = f"""
import json, adlb
from mpi4py import MPI
world = MPI.COMM_WORLD
try:
    adlb.gfmc.vmc(**{SMALL}, steps=1, parameters="absent.txt", comm=world)
except adlb.Error as fault:
    message = str(fault)
found = world.gather([message, adlb.gfmc.gfmc(**{PATH}, split=True, comm=world).energy])
if found:
    print(json.dumps(found))
"""
    found = run([sys.executable, "-c", script], ranks=3, env=PACKAGE).json
    assert found == [[found[0][0], bits("gfmc", flags(PATH))["energy"]]] * 3
    assert "absent.txt" in found[0][0]


def test_ctrl_c_stops_carbon_12_and_the_next_call_works():
    script = """
import adlb.gfmc, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
try:
    threading.Timer(0.1, print, ["running"], {"flush": True}).start()
    adlb.gfmc.optimise("12C", "av18+uix", memory="1T")
except KeyboardInterrupt:
    print(adlb.gfmc.deuteron("av18").energy)
"""
    with Job([sys.executable, "-c", script], env=PACKAGE) as job:
        job.wait_until(lambda: "running" in job.stdout)
        job.signal(signal.SIGINT)
        assert "-2.2245" in job.finish().stdout

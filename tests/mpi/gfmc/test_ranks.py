"""One seed gives the same bits on any count of ranks and threads, with samples split or not."""

from support.gfmc import bits, gfmc

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def test_a_constrained_path_is_the_same_everywhere():
    small = "gfmc --nucleus 6Li --potential av18+uix --walkers 24 --warm-up 2 --tau 0.007"
    small += " --release 4 --steps 1"
    alone = bits(small, "--threads 1", ranks=1)
    assert alone["energy"] < 0
    assert bits(small, "--threads 2", ranks=1, env=PASSIVE) == alone
    assert bits(small, "--threads 1 --split off", ranks=4) == alone
    assert bits(small, "--threads 1 --split on --servers 2", ranks=5) == alone
    assert bits(small, "--threads 1 --seed 2", ranks=1)["energy"] != alone["energy"]


def test_thinned_points_and_the_check_of_the_release_are_the_same_everywhere():
    many = "gfmc --nucleus 5He --potential av8p --walkers 256 --warm-up 1 --tau 0.04 --steps 1"
    many += " --average-from 0.02 --release 2 --threads 1"
    alone = bits(many)
    assert alone["release_change_error"] > 0 < alone["history"][1]["energy_error"]
    assert bits(many, ranks=4) == alone


def test_strands_of_packets_that_are_not_full_take_the_same_paths():
    odd = "gfmc --nucleus 6He --potential av8p+uix --walkers 10 --unit-walkers 5 --warm-up 1"
    odd += " --constraint off --tau 0.012 --steps 1 --threads 1"
    assert bits(odd, "--split on", ranks=4) == bits(odd)


def test_auto_gives_each_core_a_unit():
    triton = "vmc --nucleus 3H --potential mt-v --warm-up 1 --steps 1 --walkers auto"
    assert gfmc(triton, "--threads 70", env=PASSIVE).json["walkers"] == 64 * 64


def test_many_units_meet_the_constraint_alike_on_any_ranks():
    """24 groups make a sum tree of two levels."""
    many = "gfmc --nucleus 3H --potential av8p --walkers 96 --unit-walkers 1 --warm-up 2"
    many += " --constraint on --tau 0.04 --steps 1"
    assert bits(many, ranks=4) == bits(many)


def test_one_unit_for_three_clients_is_split_without_being_asked():
    one_unit = "vmc --nucleus 8Be --potential av6p --walkers 8 --warm-up 1 --steps 1 --threads 1"
    split, alone = (gfmc(one_unit, ranks=ranks).json for ranks in (4, 1))
    assert split["split"] is True
    assert split | {"seconds": alone["seconds"], "split": False} == alone


def test_the_optimiser_is_the_same_everywhere():
    tuning = "optimise --nucleus 6He --potential minnesota --walkers 16 --warm-up 2 --iterations 2"
    assert bits(tuning, "--threads 1", ranks=3) == bits(tuning, "--threads 2", ranks=1, env=PASSIVE)

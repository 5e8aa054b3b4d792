"""The chiral forces, a user's own table, and changed three-nucleon strengths."""

import sys
from pathlib import Path

import numpy as np
import pytest

from support.compare import assert_close
from support.gfmc import gfmc
from support.programs import BUILD, run, unsanitized

TRITON = "--nucleus 3H --walkers 16 --warm-up 1 --steps 1 --tuning off"
R_FM = np.linspace(0, 15, 751)

# From the authors' routines: a distance, and the first factors there.
FACTORS = [
    ("n2lo-1.0", 1, "17.0504 -4.8567 5.8277 10.8453 -14.8878 22.6593 -79.6695"),
    ("n2lo-1.2", 1, "-4.5141 3.4508 -2.7521 6.6848 -3.9936 5.2137 -34.3165"),
    (
        "nv2-ia",
        0.5,
        "-87.4317 -75.9607 -88.1866 -2.3078 -15.0127 24.1355 -193.4271 26.6867 52.9093 0 6.6466 0 "
        "-21.9390 0 0.0314 -2.0422 0.6633 0.4367",
    ),
    (
        "nv2-ia",
        2,
        "-4.7502 -0.3644 -0.5670 0.9815 0.1683 2.2682 -0.1987 -0.1354 0.1510 0 0.0190 0 -0.0626 0 "
        "0.0108 0.0209 0.0460 0.0012",
    ),
]


def tabulate(*flags, r=R_FM):
    return run("adlb-gfmc potential", *flags, "--r", ",".join(map(str, r)))


def save(name, **columns):
    """As NumPy writes a table."""
    np.savetxt(
        name, np.column_stack([R_FM, *columns.values()]), header=" ".join(["r_fm", *columns])
    )


def volkov():
    return 144.86 * np.exp(-((R_FM / 0.82) ** 2)) - 83.34 * np.exp(-((R_FM / 1.6) ** 2))


@pytest.mark.parametrize(("potential", "r", "factors"), FACTORS)
def test_chiral_factors_are_their_authors(potential, r, factors):
    expected = np.array(factors.split(), dtype=float)
    found = np.hstack(list(tabulate("--potential", potential, r=[r]).csv.values()))
    assert_close(found[1 : 1 + len(expected)], expected, atol=6e-5)


@pytest.mark.parametrize(
    ("potential", "energy"), [("n2lo-1.0", -2.2051), ("n2lo-1.2", -2.2022), ("nv2-ia", -2.2246)]
)
def test_chiral_deuterons(potential, energy):
    assert_close(gfmc("deuteron --potential", potential).json["energy"], energy, atol=6e-5)


@pytest.mark.parametrize(("pair", "triple"), [("av18", "+uix"), ("nv2-ia", "+3n")])
def test_a_printed_table_gives_its_forces_results(pair, triple):
    Path("own.csv").write_text(tabulate("--potential", pair).stdout)
    flags = ("gfmc", TRITON, "--tau 0.002 --potential", pair + triple)
    named, own = gfmc(flags).json, gfmc(flags, "--table own.csv").json
    assert own["potential"].startswith(f"{pair}-table-")
    assert own["trial_parameters"]["borrowed"]
    for term in ("energy", "quadratic", "charge_dependent", "electromagnetic", "perturbation"):
        assert_close(own["mixed"][term], named["mixed"][term], atol=1e-3)


def test_a_table_replaces_every_operator():
    save("own.txt", v1=volkov())
    own = gfmc("deuteron --potential minnesota --table own.txt").json
    assert_close(own["energy"], -0.54592, atol=1e-5)


def test_a_checkpoint_knows_its_table_and_strengths():
    save("own.txt", v1=volkov())
    flags = ("vmc", TRITON, "--potential volkov+uix --table own.txt")
    gfmc(flags, "--walltime 0.001 --checkpoint state")
    gfmc(flags, "--resume state --three-body repulsion=0", fails="another calculation")
    save("own.txt", v1=volkov() * (1 + 1e-9))
    gfmc(flags, "--resume state", fails="another calculation.*volkov-table-")
    save("own.txt", v2=0 * R_FM, v1=volkov())
    assert gfmc(flags, "--resume state").json["finished"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1\n0.1,0\n", "own.csv has no header"),
        ("r_fm,v19\n", 'own.csv:1: there is no column "v19"'),
        ("r_fm,v1,V1\n", "own.csv:1: v1 is given twice"),
        ("r_fm,v1,v2\n0,,1\n", "own.csv:2: the header has 3 columns"),
        ("r_fm,v1\n0,nan\n", "own.csv:2: .*finite"),
        ("r_fm,v1\n0.1,1\n0.1,1\n", "own.csv:3: r_fm must rise"),
        ("r_fm,v1\n0,1\n0.5,1\n", "own.csv:3: the step .* too wide"),
        ("r_fm,v1\n0,1\n0.1,1\n0.2,1\n0.3,1\n", "own.csv:5: .*v1 is still 1 MeV"),
    ],
)
def test_a_bad_table_is_refused(text, cause):
    Path("own.csv").write_text(text)
    gfmc("deuteron --potential av18 --table own.csv", fails=cause)


def test_strengths_scale_their_terms():
    flags = ("vmc", TRITON, "--potential av18+uix")
    usual = gfmc(flags).json["variational"]
    changed = gfmc(flags, "--three-body Repulsion=0.0024,two_pion=-0.0586").json
    assert changed["potential"] == "av18+uix (two_pion=-0.0586, repulsion=0.0024)"
    for term, factor in {"two_pion": 2, "repulsion": 0.5, "kinetic": 1}.items():
        assert_close(changed["variational"][term], factor * usual[term], rtol=1e-6)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("av18+3n", "no potential"),
        ("av18 --three-body cD=1", "needs a potential with"),
        ("av18+uix --three-body cD=1", "only two_pion, repulsion"),
        ("nv2-ia+3n --three-body cD=1,5", "needs NAME=X"),
        ("nv2-ia+3n --three-body cD=1,cd=2", "twice"),
    ],
)
def test_bad_strengths_are_refused(flags, cause):
    gfmc("vmc", TRITON, "--potential", flags, fails=cause)


@unsanitized
def test_python_takes_a_table():
    save("own.txt", v1=volkov())
    script = (
        "import adlb; print(adlb.gfmc.deuteron('minnesota', table='own.txt').energy, "
        "adlb.gfmc.potential('av18', 1.0, table='own.txt').v1)"
    )
    printed = run([sys.executable, "-c", script], env={"PYTHONPATH": BUILD / "python"}).stdout
    assert_close(np.array(printed.split(), dtype=float), [-0.54592, volkov()[50]], atol=1e-5)

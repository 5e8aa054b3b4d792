"""The manual's quick commands run, on this build."""

from pathlib import Path

import pytest

from support.manual import INPUTS, QUICK_PAGES, agrees, commands_of, python_of, run_page, run_python
from support.programs import BUILD, MPICH, SANITIZED, SOURCE


@pytest.mark.skipif(MPICH or SANITIZED, reason="they are Open MPI's, and link no sanitizers")
@pytest.mark.parametrize("page", filter(commands_of, QUICK_PAGES), ids=lambda page: page.stem)
def test_the_commands_of(page, tmp_path_factory):
    for name in "cmake", "docs", "examples", "run":
        Path(name).symlink_to(SOURCE / name)
    Path("build").symlink_to(BUILD)
    run_page(page, tmp_path_factory.mktemp("home"), long_too=False)


@pytest.mark.skipif(MPICH or SANITIZED, reason="mpi4py is Open MPI's, and Python has no sanitizers")
@pytest.mark.parametrize("page", filter(python_of, QUICK_PAGES), ids=lambda page: page.stem)
def test_the_python_of(page):
    Path("examples").symlink_to(SOURCE / "examples")
    INPUTS.get(page.stem, lambda: None)()
    run_python(page)


def test_commands_are_found():
    assert {"./run demo", "./run test"} <= set(commands_of(SOURCE / "README.md"))
    assert "import adlb" in python_of(SOURCE / "docs/python.md")


def test_output_may_differ_only_by_chance():
    shown = "He:7 ...: energy -3.651 +- 0.004 K, radius 4.84"
    assert agrees(shown, "He:7 in 9 s: energy  -3.66 +- 0.01 K, radius 4.9")
    for old, new in ("-3.651", "-3.7"), ("4.84", "5.1"), ("4.84", "nan"), ("He:7", "He:8"):
        assert not agrees(shown, shown.replace(old, new))

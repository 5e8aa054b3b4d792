"""The manual as a newcomer uses it, in a clean clone of HEAD: every command, the long ones too.
What they print must be what the manual shows."""

import re
import textwrap
from pathlib import Path

import pytest

from support.manual import PAGES, commands_of, python_of, run_page, run_python
from support.programs import SOURCE, run

RUNNABLE = [page for page in PAGES if commands_of(page) or python_of(page)]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git clone -q", SOURCE, folder)
    return folder


@pytest.fixture(autouse=True)
def in_the_clone(clone, scratch, monkeypatch):
    """Only its builds stay from one test to the next."""
    monkeypatch.chdir(clone)
    run("git clean -qfd")
    run("git checkout -q .")


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_the_commands_of(page, scratch):
    run_page(page, scratch, long_too=True)
    run_python(page)


def test_the_site_has_every_page_and_both_references():
    run("./run docs", timeout=3600)
    index = Path("build/site/searchindex.js").read_text()
    for name in "ADLB_Put_many", "adlb_qmc_dmc", "Executor", *(page.stem for page in PAGES):
        assert f'{name}"' in index


def test_the_guide_adds_a_force():
    guide = Path("docs/contributing.md").read_text()
    source = textwrap.dedent(re.search("```c\n(.*?) *```", guide, re.DOTALL)[1])
    Path("apps/qmc/potentials/morse.c").write_text(source)
    rows = Path("apps/qmc/potentials/formulas.h")
    rows.write_text(rows.read_text().replace("ROW(tty)", "ROW(tty) ROW(morse)"))
    run("./run build", timeout=3600)
    found = run("build/bin/adlb-qmc vmc --atoms He:7 --potential morse --steps 200 --json").json
    assert found["energy"] < 0

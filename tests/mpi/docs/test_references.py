"""The manual's links lead somewhere, the checks that it names exist, and the README reaches it all."""

import functools
import re

import pytest

from support.programs import SOURCE

each_page = pytest.mark.parametrize(
    "page", sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]), ids=lambda page: page.stem
)


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


@functools.cache
def pages_linked_by(page):
    names = re.findall(r"\]\(([\w./-]+\.md)", page.read_text())
    return {(page.parent / name).resolve() for name in names}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@each_page
def test_named_checks_exist(page):
    files = {"bench": "tests/bench/*/*.sh", "validate": "tests/physics/*/test_*.py"}
    for command, name in re.findall(r"\./run (bench|validate) ([a-z][\w/]*)", page.read_text()):
        checks = [str(file.relative_to(SOURCE)) for file in SOURCE.glob(files[command])]
        assert any(name in check.replace("/test_", "/") for check in checks), f"{command} {name}"


@each_page
def test_it_is_within_two_clicks_of_the_readme(page):
    first = pages_linked_by(SOURCE / "README.md")
    assert page.name == "README.md" or page in first.union(*map(pages_linked_by, first))


def test_the_release_is_the_same_everywhere():
    release = re.search('ADLB_RELEASE "(.*)"', (SOURCE / "include/adlb/codes.h").read_text())[1]
    assert f"version: {release}" in (SOURCE / "CITATION.cff").read_text().splitlines()
    assert f"## {release}" in (SOURCE / "CHANGELOG.md").read_text().splitlines()

"""Sphinx's settings for `./run docs`. The README is the home page, and its table the navigation."""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

import adlb

# The package loads its names on first use, and Sphinx sees only those that are there.
vars(adlb).update({name: getattr(adlb, name) for name in adlb.__all__})

project = "adlb"
root_doc = "README"
include_patterns = ["*.md", "docs/*.md"]
extensions = ["myst_parser", "breathe", "sphinx.ext.autodoc"]
myst_heading_anchors = 3
smartquotes = False  # they would turn --flag into a dash
highlight_language = "text"

html_theme = "furo"
html_title = "adlb"
html_show_copyright = html_copy_source = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]

breathe_default_project = "adlb"
breathe_domain_by_extension = {"h": "c"}
breathe_show_include = False
default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "imported-members": True}

PAGE_LINK = re.compile(r"\[([^]]+)\]\(([\w/-]+)\.md\)")


def capitalised(text: str) -> str:
    return text if text.startswith("adlb") else text[0].upper() + text[1:]


def navigation(readme: str) -> str:
    """A group for each row of the README's table. A page that it lacks goes beside the page whose
    name it extends, as qmc-new beside qmc, or else into the last row."""
    rows = [row for row in readme.split("## Documentation")[1].splitlines() if row.startswith("|")]
    groups = {row.split("|")[1].strip(): PAGE_LINK.findall(row) for row in rows[2:]}
    group_of = {page: links for links in groups.values() for _, page in links}
    for page in sorted(f"docs/{path.stem}" for path in Path(__file__).parents[1].glob("*.md")):
        if page not in group_of:
            group_of.get(page.split("-")[0], [*groups.values()][-1]).append(("", page))
    lines = []
    for caption, links in groups.items():
        entries = [f"{capitalised(text)} <{page}>" if text else page for text, page in links]
        lines += ["```{toctree}", ":hidden:", f":caption: {caption}", *entries, "```"]
    return "\n".join(lines)


def references(page: str, text: str) -> str:
    """A section for each header or module that a reference page links in its table."""
    if page == "docs/reference-c":
        headers = dict.fromkeys(re.findall(r"include/adlb/(\w+\.h)", text))
        return "".join(f"\n## {name}\n```{{doxygenfile}} {name}\n```\n" for name in headers)
    if page == "docs/reference-python":
        modules = re.findall(r"^\| \[`([\w.]+)`\]", text, re.MULTILINE)
        return "".join(
            f"\n## {name}\n```{{eval-rst}}\n.. automodule:: {name}\n```\n" for name in modules
        )
    return ""


def complete_page(_: Sphinx, page: str, source: list[str]) -> None:
    source[0] += "\n" + (navigation(source[0]) if page == root_doc else references(page, source[0]))


def keep_layout(
    _: Sphinx, kind: str, name: str, thing: object, options: object, lines: list[str]
) -> None:
    """Docstrings are plain text for help(). A paragraph with indents or columns stays as it is."""
    paragraphs = "\n".join(lines).split("\n\n")
    lines.clear()
    for text in paragraphs:
        if "  " in text:
            lines += ["::", "", *(f"    {line}" for line in text.splitlines()), ""]
        elif not text.startswith("Alias for field"):
            lines += [*re.sub(r"[*|]|_\b", r"\\\g<0>", text).splitlines(), ""]


def add_index(app: Sphinx, failure: Exception | None) -> None:
    if not failure:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", complete_page)
    app.connect("autodoc-process-docstring", keep_layout)
    app.connect("build-finished", add_index)

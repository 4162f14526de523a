"""Every Python example in the README and the docs runs, and prints what the page shows below it."""

import re

import pytest

import trama_py as tr

from .recordings import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


def examples():
    for page in PAGES:
        if found := EXAMPLE.findall(page.read_text(encoding="utf-8")):
            needs_r = any("conferir(" in code for code, _ in found)
            yield pytest.param(found, id=page.name, marks=[pytest.mark.live] * needs_r)


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
@pytest.mark.parametrize("page", list(examples()))
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for code, shown in page:
        exec(code, names)
        printed = capsys.readouterr().out
        assert not shown or printed == shown


@pytest.mark.parametrize("page", [*PAGES, ROOT / "golden" / "README.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_pages_have_every_public_name():
    reference = ("api", "models", "scoring", "explaining")
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES if page.stem in reference)
    assert [name for name in tr.__all__ if f"`{name}" not in text or not getattr(tr, name).__doc__] == []

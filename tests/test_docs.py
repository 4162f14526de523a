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
            language = "pt" if page.name == "guia.md" else "en"
            yield pytest.param(found, language, id=page.name, marks=[pytest.mark.live] if needs_r else [])


def without_versions(text):
    """A methods paragraph names the libraries' versions, whose lengths also move its line breaks."""
    if "NumPy" not in text:
        return text
    return re.sub(r"(Python|pandas|NumPy) \d[\w.+]*", r"\1", " ".join(text.split()))


@pytest.mark.filterwarnings("ignore::trama_py.TramaWarning")
@pytest.mark.parametrize(("page", "language"), list(examples()))
def test_examples(page, language, tmp_path, monkeypatch, capsys):
    tr.idioma(language)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    for code, shown in page:
        exec(code, names)
        printed = capsys.readouterr().out
        assert not shown or without_versions(printed) == without_versions(shown)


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

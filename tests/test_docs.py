"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from ssl_mcs import limits
from tests.helpers import ROOT, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(*block, id=f"{page.name}-{place}")
    for page in PAGES
    if page.name != "new-method.md"  # its steps depend on each other: see test_installation.py
    for place, block in enumerate(
        re.findall(r"```(python|sh|yaml)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    )
]


@pytest.mark.parametrize(("language", "text"), EXAMPLES)
def test_examples_run(executor, language, text):
    flowers = pd.read_csv(ROOT / "data" / "iris.csv").rename(columns={"class": "species"})
    flowers.assign(species=flowers["species"][::5]).to_csv("flowers.csv", index=False)
    shutil.copytree(ROOT / "data" / "examples", "data/examples")
    shutil.copy(ROOT / "data" / "iris.csv", "data")
    if language == "python":
        exec(text, {"__name__": "example"})
    elif language == "yaml":
        Path("example.yaml").write_text(text)
        cli("run", "example.yaml")
    else:
        for line in text.splitlines():
            program, *arguments = shlex.split(line, comments=True)
            assert program == "ssl-mcs"
            cli(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_every_limit_is_stated():
    sections = (
        re.search(r"## Limits\n(.*?)(\n## |$)", p.read_text("utf-8"), re.S) for p in PAGES[1:]
    )
    text = "".join(section[1] for section in sections if section)
    stated = Counter(re.findall(r"\d+(?:,\d{3})*", text))
    enforced = Counter(f"{value:,}" for name, value in vars(limits).items() if name.isupper())
    assert not enforced - stated

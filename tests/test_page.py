"""The report, in a real browser."""

import shutil

import pytest

from tests.helpers import ROOT, cli

sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright
HEIGHT = 900
SCROLLS_SIDEWAYS = """[document.documentElement, ...document.querySelectorAll("body *")]
    .filter(e => e.scrollWidth > e.clientWidth + 1 && e.clientWidth && !e.closest(".scroll"))
    .map(e => e.tagName)"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    out = tmp_path_factory.mktemp("report")
    cli("report", ROOT / "results", "--out", out)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(offline=True)
        page.goto((out / "report.html").as_uri())
        yield page


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def test_the_verdicts_come_first_and_the_papers_tables_next(page):
    page.set_viewport_size({"width": 1300, "height": HEIGHT})
    for paper in ("Didaci & Roli", "Chen, Pan & Chen"):
        card = page.locator(".card", has_text=paper)
        assert "claims" in card.locator(".verdict").inner_text()
        assert card.locator("img").evaluate("image => image.naturalWidth") > 200
        assert bottom(card) <= HEIGHT
    table = page.get_by_role("region", name="Table 3.")
    assert bottom(table.locator("tbody tr").first) < 2 * HEIGHT
    assert table.evaluate("e => e.scrollWidth <= e.clientWidth")
    assert table.locator("td.differs").first.inner_text().endswith("✗")

    page.get_by_role("link", name="What differs").first.click()
    assert page.evaluate("scrollY") > HEIGHT
    assert 0 < bottom(page.get_by_role("link", name="At a glance")) < HEIGHT

    page.set_viewport_size({"width": 400, "height": HEIGHT})
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert page.evaluate(SCROLLS_SIDEWAYS) == []

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": HEIGHT})  # A4, within its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 688

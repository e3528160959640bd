"""The page of `annotate`, in a real browser and by its keyboard."""

import re
import shutil

import pandas as pd
import pytest

from ssl_mcs import label
from tests.annotating import TOPICS, annotating, given_labels, tickets
from tests.helpers import cli

api = pytest.importorskip("playwright.sync_api")
expect = api.expect
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=document.title='run'>"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a tab. It must raise no error, and ask nothing of any other address."""
    faults = []
    with browser.new_context() as context:

        def open_tab(address):
            page = context.new_page()
            own = (address.removesuffix("#review"), "data:")
            page.on("pageerror", faults.append)
            page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
            page.goto(address)
            return page

        yield open_tab
    assert not faults


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """A server whose table has 30 labels, and cells and names that look like code."""
    folder = tmp_path_factory.mktemp("started")
    frame, truth = tickets()
    truth = truth.replace({"returns": MARKUP})
    frame["message"] += " </dd><script>document.title='run'</script>"
    frame.assign(**{MARKUP + "2": MARKUP, "topic": truth[:30]}).to_csv(
        folder / "table.csv", index=False
    )
    with annotating(folder) as server:
        yield server, truth, folder / "out.csv"


def shown_row(page):
    expect(page.locator("#question")).to_contain_text("Row")
    return int(re.search(r"\d+", page.locator("#question").inner_text())[0]) - 2


def press(page, key):
    """Press a key that moves on to another row."""
    heading = page.locator("#question")
    before = heading.inner_text()
    page.keyboard.press(key)
    expect(heading).not_to_have_text(before)


def answer(page, truth):
    row = shown_row(page)
    offered = page.locator("#choices bdi").all_inner_texts()
    if truth[row] in offered:
        press(page, str(offered.index(truth[row]) + 1))
    else:
        page.keyboard.type(truth[row])
        press(page, "Enter")
    return row


def test_from_no_labels_to_a_finished_file(tmp_path, visit):
    frame, truth = tickets()
    frame.to_csv(tmp_path / "table.csv", index=False)
    before = (tmp_path / "table.csv").read_bytes()
    with annotating(tmp_path) as server:
        page = visit(server.address)
        rows = [answer(page, truth) for _ in range(39)]
        server.settle()
        rows.append(answer(page, truth))
        for _ in range(10):
            expect(page.locator("#question")).to_contain_text("audit")
            assert not page.locator("#cells mark, #choices [aria-selected=true]").count()
            assert page.locator("#choices bdi").all_inner_texts() == list(TOPICS)
            assert "%" not in page.locator("#choices").inner_text()
            rows.append(answer(page, truth))
        expect(page.locator("#verdict")).to_contain_text("95% interval")
        expect(page.get_by_role("img", name="The accuracy, from")).to_be_visible()
        expect(page.locator("#shares li")).to_have_count(3)
        topic = truth[shown_row(page)]
        assert page.locator("#choices bdi").first.inner_text() == topic
        assert page.locator(".text mark").all_inner_texts() == [TOPICS[topic]]
        figure = page.locator("#figure").inner_text()
        assert "Wrote" in server.stop()
        expect(page.locator("#problem")).to_contain_text("The command has stopped")

    assert given_labels(tmp_path / "out.csv") == truth[rows].to_dict()
    assert pd.read_csv(tmp_path / "out.csv")["topic"].equals(truth.rename("topic"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "table.csv"]
    assert (tmp_path / "table.csv").read_bytes() == before
    again = label(tmp_path / "out.csv", "topic")
    assert again.is_audited
    shown = [int(bound) / 100 for bound in re.findall(r"\d+", figure)]
    assert again.interval == pytest.approx(shown, abs=0.02)


def test_undo_takes_back_answers_and_skips(started, visit):
    server, truth, output = started
    page = visit(server.address)
    first = answer(page, truth)
    second = shown_row(page)
    press(page, "ArrowRight")
    server.settle()
    assert first in given_labels(output)
    for row in second, first:
        press(page, "Control+z")
        assert shown_row(page) == row
    server.settle()
    assert first not in given_labels(output)


def test_a_near_miss_is_queried_and_letters_find_a_class(started, visit):
    server, _, output = started
    page = visit(server.address)
    first = shown_row(page)
    page.keyboard.type("delivrey")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Did you mean 'delivery'?")
    press(page, "Enter")
    second = shown_row(page)
    page.keyboard.type("bi")
    press(page, "Enter")
    server.settle()
    assert given_labels(output).items() >= {first: "delivery", second: "billing"}.items()
    for _ in range(2):
        press(page, "Control+z")


def test_a_class_is_renamed_and_merged_and_that_is_undone(started, visit):
    server, _, output = started
    server.settle()
    before = given_labels(output)
    page = visit(server.address)
    page.get_by_role("link", name="Classes", exact=True).press("Enter")
    for old, new in ("billing", "Money"), ("Money", "delivery"):
        page.get_by_role("combobox", name="Rename").select_option(old)
        page.get_by_role("combobox", name="to", exact=True).fill(new)
        page.keyboard.press("Enter")
        if new == "delivery":
            page.get_by_role("button", name="Merge").press("Enter")
        expect(page.locator("#said")).to_contain_text(new)
        server.settle()
        assert given_labels(output) == {r: n.replace("billing", new) for r, n in before.items()}
        assert old not in set(pd.read_csv(output)["topic"])
    for n_classes, name in (3, "Money"), (3, "billing"):
        page.get_by_role("button", name="Undo").press("Enter")
        expect(page.get_by_role("rowheader", name=name)).to_be_visible()
        expect(page.locator("#class-rows tr")).to_have_count(n_classes)
    server.settle()
    assert given_labels(output) == before


def test_rows_are_searched_filtered_compared_and_labelled_at_once(started, visit):
    server, truth, output = started
    page = visit(server.address + "#review")
    page.get_by_role("searchbox").fill("INVOICE")
    expect(page.locator("#page")).to_contain_text(f", {sum(truth == 'billing')} rows")
    page.locator("#filters [name=label]").select_option("delivery")
    expect(page.locator("#page")).to_contain_text(", 0 rows")
    page.locator("#filters [name=label]").select_option("")
    page.get_by_role("button", name="Show row").last.press("Enter")
    expect(page.locator("#alike strong")).to_have_text(["billing"] * 5)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Select all that match").press("Enter")
    expect(page.locator("#n-selected")).to_contain_text(f"{sum(truth == 'billing')} rows")
    page.get_by_role("combobox", name="Class for the selected").fill("billing")
    page.keyboard.press("Enter")
    expect(page.locator("#said")).to_contain_text("Labelled")
    server.settle()
    assert given_labels(output).items() >= truth[truth == "billing"].to_dict().items()
    server.post("undo")


def test_cells_and_names_stay_text_on_every_screen(started, visit):
    server, _, _ = started
    page = visit(server.address)
    expect(page.locator("#cells")).to_contain_text("<script>document.title='run'</script>")
    expect(page.locator("#choices")).to_contain_text(MARKUP)
    for screen, part in ("Review", "#rows"), ("Classes", "#class-rows"):
        page.get_by_role("link", name=screen, exact=True).click()
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert not page.locator("body img, body script").count()
    assert page.title() == "table.csv · ssl-mcs"


def test_two_tabs_do_not_answer_one_row_twice(started, visit):
    server, truth, output = started
    one, other = visit(server.address), visit(server.address)
    row = shown_row(one)
    assert shown_row(other) == row
    other.route("**/state", lambda route: route.abort())  # so that it acts before it has heard
    answer(one, truth)
    other.keyboard.type("new")
    other.keyboard.press("Enter")
    expect(other.locator("#error")).to_contain_text("meanwhile")
    other.unroute("**/state")
    expect(other.locator("#question")).not_to_have_text(f"Row {row + 2}")
    server.settle()
    assert given_labels(output)[row] == truth[row]
    server.post("undo")


def test_a_request_needs_the_token_and_our_own_host_and_origin(started, visit):
    server, _, _ = started
    root = server.address.rsplit("/", 2)[0]
    assert root.startswith("http://127.0.0.1:")
    assert "whole address" in visit(root + "/").inner_text("body")
    for path in "/state", "/wrong/state", "/wrong/static/main.js":
        assert server.send(root + path, {})[0] == 403
    assert server.send("state", {})[0] == 200
    assert server.send("state", {}, Host="example.invalid")[0] == 403
    assert server.send("undo", {}, Origin="http://example.invalid")[0] == 403


def test_a_held_output_is_shown_and_loses_nothing(started, visit):
    server, truth, output = started
    page = visit(server.address)
    server.settle()
    lock = output.with_name("~$out.csv")
    lock.touch()
    row = answer(page, truth)
    expect(page.get_by_role("alert").first).to_contain_text("is open in a spreadsheet")
    assert row not in given_labels(output)
    lock.unlink()
    expect(page.locator("#saved")).to_have_text("Saved in out.csv")
    assert row in given_labels(output)
    server.post("undo")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme_and_names_its_controls(started, visit, scheme):
    page = visit(started[0].address)
    page.emulate_media(color_scheme=scheme)
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (ground == "rgb(255, 255, 255)") == (scheme == "light")
    for screen in "Answer", "Review", "Classes":
        page.get_by_role("link", name=screen, exact=True).click()
        outline = page.locator("body").aria_snapshot()
        assert "combobox" in outline
        assert not re.search(r"- (button|combobox|checkbox|textbox|img|spinbutton)(?! \")", outline)


def test_the_report_is_one_offline_page_in_which_names_stay_text(tmp_path, visit, executor):
    frame, truth = tickets()
    frame["email"] = [f"secret{row}@example.invalid" for row in frame.index]
    frame.assign(topic=truth.replace({"returns": MARKUP})[:60]).to_csv("table.csv", index=False)
    command = ["label", "table.csv", "--target", "topic", "--ignore", "email", "--report", "r.html"]
    said = cli(*command, "-o", "out.csv").stdout
    page = visit((tmp_path / "r.html").as_uri())
    assert page.locator(".verdict").inner_text() == said.splitlines()[0]
    assert page.locator("h2").all_inner_texts()[:4] == [
        "Accuracy",
        "Shares",
        "Confusions",
        "Examples",
    ]
    assert page.get_by_role("rowheader", name=MARKUP).count() == 2
    assert page.locator("img").count() == 1
    assert "invoice" in page.content() and "secret" not in page.content()

    cli(*command, "-o", "again.csv")
    (tmp_path / "r.html").write_text("my own page")
    assert "exists already" in cli(*command, "-o", "third.csv", status=2).stderr

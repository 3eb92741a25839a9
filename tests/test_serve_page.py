"""The server's page, in Chromium."""

import shutil

import pytest
from serving import running
from tiny import phrases

from hybridmatch import Extractor

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
expect = playwright.expect

TEXT = "People talk about wild yeast near old towns, while others watch a solar panel and a coral reef."


@pytest.fixture(scope="module")
def library(checkpoint):
    return Extractor(checkpoint, dtype="float32")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """At a phone's width. It fails the test if a script fails, or if anything is asked of another site."""
    context = browser.new_context(
        viewport={"width": 320, "height": 640}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []

    def stay_here(route):
        if route.request.url.startswith("http://127.0.0.1:"):
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    page.route("**", stay_here)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    context.close()
    assert not faults


def test_it_works_by_keyboard(page, library):
    with running(library) as client:
        page.goto(client.url)
        for key in ["Tab"] * 2:
            page.keyboard.press(key)
        page.keyboard.insert_text(TEXT)
        for key in ["Tab"] * 5 + ["ArrowRight"] * 2 + ["Tab"] * 5 + ["Enter"]:
            page.keyboard.press(key)
        expected = library(TEXT, top_k=2)
        expect(page.locator("#results[aria-busy=false] td mark")).to_have_text(phrases(expected))
        expect(page.locator("td:nth-child(2)")).to_have_text([f"{record['score']:.2f}" for record in expected])
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()").splitlines() == phrases(expected)


def test_it_copies_where_the_clipboard_api_is_missing(page, library):
    with running(library) as client:
        page.goto(client.url)
        page.evaluate("window.board = navigator.clipboard; delete Navigator.prototype.clipboard")
        page.get_by_role("button", name="News").click()
        page.get_by_role("button", name="Copy").click()
        assert page.evaluate("board.readText()").splitlines() == page.locator("td mark").all_text_contents()


def test_marks_fall_right_and_text_stays_text(page, checkpoint):
    wanted = ["wild yeast", "الطاقة الشمسية", "אנרגיה סולארית", "solar panel"]
    text = "الطاقة الشمسية 😀 رخيصة.\n👨‍👩‍👧 𝒳 wild yeast <img src=x onerror=boom()> <b>solar panel</b>\n"
    text += "🇮🇱 אנרגיה סולארית " + "x" * 200
    with running(Extractor(checkpoint, dtype="float32", candidates=wanted)) as client:
        page.goto(client.url)
        page.get_by_label("Text", exact=True).fill(text)
        marks = page.locator("#marked mark")
        expect(marks).to_have_text(sorted(wanted, key=text.index))
        assert page.locator("#marked").text_content() == text
        assert page.locator("#marked :not(mark)").count() == 0
        box, arabic = page.locator("#marked").bounding_box(), marks.first.bounding_box()
        assert arabic["x"] + arabic["width"] == pytest.approx(box["x"] + box["width"], abs=2)
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_it_shows_errors(page, library):
    with running(library, token="s3cret", max_bytes=1000) as client:
        page.goto(client.url)
        text, alert = page.get_by_label("Text", exact=True), page.get_by_role("alert")
        text.fill(TEXT)
        expect(alert).to_have_text("Enter this server's token.")
        page.get_by_label("Token").fill("s3cret")
        expect(page.locator("td mark")).to_have_text(phrases(library(TEXT)))
        expect(alert).to_be_empty()
        text.fill(TEXT * 20)
        expect(alert).to_have_text("The body is over the limit of 1,000 bytes.")
        expect(page.locator("table")).to_be_hidden()
    text.fill(TEXT)
    expect(alert).to_have_text("The server can't be reached.")


def test_the_api_docs_load_from_the_server_itself(page, library):
    with running(library) as client:
        page.goto(client.url)
        page.get_by_role("link", name="API").click()
        page.get_by_text("/extract").click()
        expect(page.get_by_text("Heat pumps outsold").first).to_be_visible()

"""The page in headless Chromium. Each step waits for what it expects, and never for a time."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import smt

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
COFFEE = "私は毎朝コーヒーを飲みます。"
PATIENCE = 120_000  # Milliseconds: long enough for any busy machine.

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[offline])


@pytest.fixture
def page(browser, server):
    """No test may make the page fail, run injected code or load anything from elsewhere."""
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        page, faults, urls = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(server.url)
        expect(page.locator("#text")).to_be_focused()
        yield page
        assert page.evaluate("window.broken") is None
    assert faults == []
    assert [url for url in urls if not url.startswith((f"{server.url}/", "data:"))] == []


@pytest.fixture(scope="module")
def english(models):
    return smt.load(models / "ja-en").translate(COFFEE).text


@pytest.fixture
def typed(page, english):
    page.keyboard.insert_text(COFFEE)
    expect(page.locator("#target")).to_have_text(english)
    return page


def word(page, side, text):
    return page.locator(f"#{side} .word").get_by_text(text, exact=True)


def test_pointing_at_a_word_lights_its_links(typed):
    word(typed, "target", "coffee").hover()
    expect(typed.locator("#source .linked")).to_have_text(["コーヒー"])
    word(typed, "source", "飲み").hover()
    expect(typed.locator("#target .linked")).to_have_text(["drink"])
    typed.locator("h1").hover()
    expect(typed.locator(".linked")).to_have_count(0)


def test_a_pick_is_decoded_around_outlives_edits_and_can_be_undone(typed, english):
    word(typed, "target", "coffee").click()
    other = typed.get_by_role("menuitemradio", checked=False).first
    option, sentence = (other.locator(part).text_content() for part in (".option", ".detail"))
    assert sentence != english
    other.click()
    expect(typed.locator("#target")).to_have_text(sentence)
    typed.fill("#text", f"😀 {COFFEE}")
    expect(word(typed, "source", "😀")).to_be_visible()
    expect(typed.locator("#target .chosen")).to_have_text(option, ignore_case=True)
    typed.get_by_text("Undo my choices").click()
    expect(typed.locator(".chosen")).to_have_count(0)


def test_it_works_by_keyboard(typed):
    press, phrases = typed.keyboard.press, typed.locator(".phrase")
    press("Tab")
    expect(phrases.first).to_be_focused()
    at = ["coffee" in text for text in phrases.all_text_contents()].index(True)
    for _ in range(at):
        press("ArrowRight")
    expect(word(typed, "source", "コーヒー")).to_contain_class("linked")
    press("Enter")
    expect(typed.get_by_role("menuitemradio", checked=True)).to_be_focused()
    press("Escape")
    expect(typed.locator("#menu")).to_be_hidden()
    expect(phrases.nth(at)).to_be_focused()
    press("Space")
    expect(typed.locator("#menu")).to_be_visible()
    press("ArrowDown")
    press("Enter")
    expect(typed.locator("#target .chosen")).to_be_focused()
    picked = typed.locator("#target").text_content()
    press("Tab")
    press("Enter")
    expect(typed.frame_locator("iframe").locator("body")).to_contain_text(picked)


def test_nothing_is_sent_while_an_input_method_composes(page):
    page.clock.install()
    page.evaluate("""() => {
        const fetched = fetch;
        window.sent = [];
        window.fetch = (url, how) => (sent.push(JSON.parse(how.body).q), fetched(url, how));
    }""")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "ほん", "selectionStart": 2, "selectionEnd": 2}
    )
    expect(page.locator("#text")).to_have_value("ほん")
    page.clock.run_for(5_000)
    keyboard.send("Input.insertText", {"text": "本"})
    expect(page.locator("#source")).to_have_text("本")
    assert page.evaluate("sent") == ["本"]


def test_a_late_answer_does_not_replace_a_newer_one(page):
    page.select_option("#model", "tokens")
    page.evaluate("""() => {
        const fetched = fetch;
        window.fetch = async (url, how) => {
            window.fetch = fetched;
            const response = await fetched(url, { ...how, signal: null });
            const answer = await response.json();
            response.json = () => answer;
            await new Promise((resolve) => (window.release = resolve));
            document.title = "released";
            return response;
        };
    }""")
    page.fill("#text", "blip")
    page.wait_for_function("() => window.release !== undefined")
    page.fill("#text", "glug")
    expect(page.locator("#target")).to_have_text("dos")
    page.evaluate("release()")
    expect(page).to_have_title("released")
    assert page.locator("#target").text_content() == "dos"


def test_markup_in_the_input_stays_text(page, markup):
    page.fill("#text", f"<b>本</b> <img src=x onerror=window.broken=1> {markup[1]}")
    expect(page.locator("#target")).to_contain_text("<img src=x onerror=window.broken=1>")
    expect(page.locator("#target")).to_contain_text("<b>")
    page.click("#explain")
    frame = page.frame_locator("iframe")
    expect(frame.locator("body")).to_contain_text("<img src=x")
    assert page.locator("main :is(b, img, script)").count() == 0
    assert frame.locator("img, script").count() == 0


def test_markup_in_the_models_phrases_stays_text(page, markup):
    page.select_option("#model", "tokens")
    page.fill("#text", "zork")
    expect(page.locator("#target")).to_have_text(markup[0])
    page.click(".phrase")
    expect(page.locator("#menu .option")).to_have_text(list(markup))
    assert page.locator("main :is(img, script)").count() == 0
    page.locator("#menu button").last.click()
    expect(page.locator("#target")).to_have_text(markup[1])
    page.click("#explain")
    frame = page.frame_locator("iframe")
    expect(frame.locator("body")).to_contain_text(markup[1])
    assert (
        page.locator("main :is(img, script)").count() == frame.locator("img, script").count() == 0
    )


def test_a_classifier_shows_posteriors_and_deciding_features(page, markup):
    page.select_option("#model", "spam")
    page.fill("#field-0", "free cash")
    expect(page.locator("#label")).to_have_text(markup[0])
    expect(page.locator("#posteriors th")).to_have_text(list(markup))
    expect(page.locator("#evidence th")).to_have_text(["cash", "free"])
    assert page.locator("main :is(img, script)").count() == 0
    page.select_option("#model", "fruit")
    page.get_by_label("grams").fill("heavy")
    expect(page.locator("#problem")).to_contain_text("not a number")
    page.get_by_label("grams").fill("160")
    expect(page.locator("#posteriors tr").first).to_have_text("pear100.0%")
    expect(page.locator("#problem")).to_be_hidden()


def test_it_fits_a_narrow_screen(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.fill("#text", f"{COFFEE} {'Donaudampfschiff' * 5}")
    page.click("#explain")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Donau")
    word(page, "target", "coffee").click()
    expect(page.locator("#menu")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_api_docs_load_nothing_from_elsewhere(page):
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("/translate", exact=True)).to_be_visible()

"""The studio in Chromium, from a blank page to a downloaded file."""

import io
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from ccsdk.cli import main
from ccsdk.hands.template import CHARACTERS
from ccsdk.pictures import prepare
from helpers import needs, slanted
from photographed import filled, photographed
from serving import Server

pytestmark = needs(shutil.which("chromium"), "Chromium")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser_and_address():
    with Server("--no-browser", command=("-m", "ccsdk", "studio")) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser, f"http://127.0.0.1:{server.ready['http_port']}/"


@pytest.fixture
def errors():
    return []


@pytest.fixture
def page(browser_and_address, errors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    browser, address = browser_and_address
    with browser.new_context(
        base_url=address, locale="en-GB", permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        context.set_default_timeout(120_000)
        opened = context.new_page()
        opened.on("console", lambda message: message.type == "error" and errors.append(message.text))
        opened.on("pageerror", lambda error: errors.append(str(error)))
        opened.on("request", lambda request: request.url.startswith((address, "blob:")) or errors.append(request.url))
        yield opened
        assert not errors


def downloaded(page, name):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=name, exact=True).click()
    return Path(waiting.value.path()).read_bytes()


def draw(page, *strokes):
    box = page.locator("canvas").bounding_box()
    for x1, y1, x2, y2 in strokes:
        page.mouse.move(box["x"] + x1 * box["width"], box["y"] + y1 * box["height"])
        page.mouse.down()
        page.mouse.move(box["x"] + x2 * box["width"], box["y"] + y2 * box["height"], steps=4)
        page.mouse.up()


def test_writing(page):
    page.goto("/")
    page.get_by_role("textbox", name="Text").fill(text := "-明月松間照，it's <b>")
    page.get_by_label("mi fu running").check()
    page.get_by_label("Signature").fill("墨池")
    page.get_by_role("textbox", name="Seal").fill("墨池")
    expect(page.locator("#places button")).to_have_count(7)
    page.get_by_role("button", name="Other takes of 月").press("Enter")
    page.get_by_role("button", name="月 3").click()
    expect(page.locator("dialog")).to_be_hidden()

    page.reload()
    expect(page.locator("#preview")).to_have_attribute("alt", text)
    picture = Image.open(io.BytesIO(downloaded(page, "PNG")))
    assert b"&lt;b&gt;" in downloaded(page, "SVG")
    assert downloaded(page, "PDF").startswith(b"%PDF")
    for name, run in (("Command", lambda code: main(shlex.split(code)[1:])), ("Python", exec)):
        page.get_by_role("button", name=name).click()
        expect(page.locator("dialog pre")).to_contain_text("月#1=3")
        run(page.evaluate("navigator.clipboard.readText()"))
        assert Image.open("calligraphy.png").tobytes() == picture.tobytes()
        Path("calligraphy.png").unlink()
        page.keyboard.press("Escape")
    page.get_by_role("button", name="中文").click()
    expect(page.get_by_label("米芾")).to_be_checked()


def test_a_failure_shows_its_cause(page, errors):
    page.goto("/")
    page.get_by_role("textbox", name="Text").fill("永😀")
    expect(page.get_by_role("alert")).to_contain_text("U+1F600")
    page.get_by_role("textbox", name="Text").fill("永")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert all("400" in error for error in errors)  # The browser notes each refusal.
    errors.clear()


def test_reading(page, fixed):
    sheets = [
        fixed.generate(text, size=72, direction="columns", wrap=5, margin=1)
        for text in ("床前明月光疑是地上霜", "永和九年")
    ]
    sheets[0].save("book.pdf", save_all=True, append_images=sheets[1:])
    page.goto("/#read")
    page.get_by_label("Open").set_input_files("book.pdf")
    expect(page.locator("#matches")).to_contain_text("李白")
    page.locator("#transcript").get_by_text("月").hover()
    expect(page.locator("#boxes button").nth(3)).to_have_class("lit")
    page.locator("#boxes button").nth(3).click()
    page.get_by_label("Or type it").fill("日")
    page.keyboard.press("Enter")
    expect(page.locator("#transcript .corrected")).to_have_text("日")

    page.reload()
    expect(page.locator("#transcript .corrected")).to_have_text("日")
    pdf = pypdfium2.PdfDocument(downloaded(page, "PDF"))
    assert ["".join(each.get_textpage().get_text_range().split())[1:4] for each in pdf] == ["前明日", "和九年"]
    assert len(json.loads(downloaded(page, "JSON"))) == 2
    assert all("日".encode() in downloaded(page, name) for name in ("TXT", "ALTO", "PAGE"))

    box = page.locator("#boxes button").nth(4).bounding_box()
    page.mouse.move(box["x"] - 3, box["y"] - 3)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 3, box["y"] + box["height"] + 3, steps=4)
    page.mouse.up()
    expect(page.locator(".candidate b").first).to_have_text("光")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Draw a character").click()
    draw(page, (0.15, 0.45, 0.85, 0.45), (0.5, 0.1, 0.5, 0.9))
    page.get_by_role("button", name="Look up").click()
    expect(page.locator(".candidate b").first).to_have_text("十")


def test_my_hand(page, fixed):
    page.goto("/#hand")
    Path("template.pdf").write_bytes(downloaded(page, "Template"))
    frames = [None, *(prepare(slanted(glyph)) for glyph in fixed.glyphs(CHARACTERS["simplified"][1:13]))]
    random = np.random.default_rng(0)
    Path("photo.jpg").write_bytes(
        photographed(filled(Path("template.pdf"), 0, frames, random), random, 0, (1800, 2400))
    )
    page.get_by_label("Upload its photo").set_input_files("photo.jpg")
    expect(page.locator("#samples button")).to_have_count(12)
    page.get_by_role("button", name="Write on the screen").click()
    draw(page, (0.15, 0.5, 0.85, 0.48))
    page.get_by_role("button", name="Keep, and go on").click()
    expect(page.locator("#samples button")).to_have_count(13)
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Learn", exact=True).click()
    expect(page.locator("progress")).not_to_have_attribute("value", "0")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_label("For how long").select_option(label="A quick trial")
    page.get_by_role("button", name="Learn", exact=True).click()
    page.locator("#comparison img").wait_for()
    Path("my_hand.ccstyle").write_bytes(downloaded(page, "Download the style"))
    assert not main(["generate", "永", "--style", "my_hand.ccstyle"])
    page.get_by_label("The font holds").select_option(label="Only my text")
    assert ord(CHARACTERS["simplified"][1]) in TTFont(io.BytesIO(downloaded(page, "Download a font"))).getBestCmap()
    page.get_by_role("button", name="Write in it").click()
    expect(page.get_by_label("My hand")).to_be_checked()
    expect(page.locator("#preview")).to_be_visible()

"""Open a page in Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

SWITCHES = "gpu quic background-networking component-update sync".split()


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is missing; run .ci/install-browser")
    with sync_playwright() as driver:
        switches = [f"--disable-{name}" for name in SWITCHES]
        yield driver.chromium.launch(executable_path=program, args=switches)


@contextmanager
def in_new_profile(browser, path, **options):
    """The page, loaded from a file. It must raise no error, open no dialog and fetch nothing."""
    page, trouble = browser.new_context(**options).new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
    page.goto(path.as_uri())
    yield page
    page.context.close()
    assert not trouble


@contextmanager
def opened(tmp_path, html, **options):
    path = tmp_path / "page.html"
    path.write_text(html)
    with chromium() as browser, in_new_profile(browser, path, **options) as page:
        yield page


def in_dark_browser(tmp_path, html, script):
    """What the script returns."""
    with opened(tmp_path, html, color_scheme="dark") as page:
        return page.evaluate(f"() => {{{script}}}")

"""Make the README's pictures from real output.

    python docs/pictures/make.py CLONES --cache DIR

CLONES holds clones of lobsters/lobsters and scrapy/scrapy. It needs the `test` extra and Chromium.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
WITH_A_TYPO = "fd2594639d"
RELEASE = "2.13.0", "2.13.3"
WIDTH, PAGE_HEIGHT = 900, 860
AS_A_HOST_SHOWS_IT = """<!doctype html><style>
body { margin: 0; padding: 4px 16px; font: 14px/1.5 system-ui, sans-serif; color: #1f2328 }
html { border: 1px solid #d0d7de; background: white }
code { font-size: 85%; padding: .15em .35em; border-radius: 5px; background: #eff1f3 }
table { border-collapse: collapse }
td, th { border: 1px solid #d0d7de; padding: 6px 12px }
sub { color: #59636e }
</style>"""


def ranked(clone, cache, base, head, form):
    command = [Path(sys.executable).with_name("qa-gate"), "-C", clone, "rank", f"--format={form}"]
    command += [f"--base={base}", f"--head={head}", f"--cache-dir={cache / clone.name}"]
    return subprocess.check_output(command, text=True)


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("clones", type=Path)
    options.add_argument("--cache", type=Path, required=True)
    arguments = options.parse_args()
    clones, cache = arguments.clones, arguments.cache.resolve()
    comment = ranked(clones / "lobsters", cache, f"{WITH_A_TYPO}^", WITH_A_TYPO, "markdown")
    release = ranked(clones / "scrapy", cache, *RELEASE, "html")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1}, device_scale_factor=1.5)
        page.set_content(AS_A_HOST_SHOWS_IT + MarkdownIt().enable("table").render(comment))
        page.locator("html").screenshot(path=HERE / "comment.png")
        page.set_viewport_size({"width": WIDTH, "height": PAGE_HEIGHT})
        (cache / "release.html").write_text(release, "utf-8")
        page.goto((cache / "release.html").as_uri())
        page.screenshot(path=HERE / "release.png")


if __name__ == "__main__":
    main()

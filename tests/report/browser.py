"""Open a page in Chromium."""

import html
import json
import os
import shutil
import subprocess

import pytest

DARK = "--blink-settings=preferredColorScheme=0"


def in_browser(tmp_path, page, script, *flags):
    """What the script returns, run at the end of the page."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not installed")
    probe = f"<script>document.body.textContent = JSON.stringify((() => {{{script}}})())</script>"
    path = tmp_path / "page.html"
    path.write_text(page.replace("</body>", probe + "</body>"))
    switches = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    switches += " disable-component-update disable-sync dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        switches += " no-sandbox"
    command = [browser, *(f"--{switch}" for switch in switches.split()), *flags]
    command += [f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(dom.partition("<body>")[2].partition("</body>")[0]))

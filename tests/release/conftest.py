import pytest

from tests.release.story import SHARED, tell
from tests.report.browser import chromium, in_new_profile
from tests.support import Repo


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """For tests that change nothing in it."""
    return tell(Repo.create(tmp_path_factory.mktemp("release") / "repo"))


@pytest.fixture(scope="session")
def release_page(story, tmp_path_factory):
    """Three share the reading, and one of them is not in history."""
    path = tmp_path_factory.mktemp("page") / "release.html"
    assert story.repo.run("rank", *SHARED, "--format=html", "--output", path).status == 0
    return path


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def profile(browser, release_page):
    with in_new_profile(browser, release_page, viewport={"width": 1000, "height": 500}) as opened:
        yield opened


@pytest.fixture
def page(profile):
    """As if for the first time. A new profile for each test would take far longer."""
    profile.evaluate("localStorage.clear(), history.replaceState(null, '', '#'), scrollTo(0, 0)")
    profile.reload()
    return profile

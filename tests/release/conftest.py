import pytest

from tests.release.story import tell
from tests.support import Repo


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """For tests that change nothing in it."""
    return tell(Repo.create(tmp_path_factory.mktemp("release") / "repo"))

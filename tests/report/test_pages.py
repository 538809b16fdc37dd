import pytest

from tests.report.browser import in_dark_browser
from tests.samples import long_history
from tests.support import Repo

RECORD = """reviewers: [ana, ben, chi]
defects:
  - {title: "<img src=x>", found_by: [ana, ben]}
  - {title: The lock is not released when the deadline passes during a slow retry, found_by: chi}
"""
COMMANDS = {
    "backtest": ("backtest", "--no-forests"),
    "inspection": ("inspection", "estimate", "review"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = long_history(Repo.create(tmp_path_factory.mktemp("pages") / "repo"), 130)
    repo.write({".qa-gate/inspections/review.yml": RECORD})
    return repo


@pytest.mark.parametrize("name", COMMANDS)
def test_each_colour_of_a_chart_is_light_on_a_dark_page(project, tmp_path, name):
    script = """
        const marks = [...document.querySelectorAll(".chart :is(text, use, g > path)")];
        const styles = marks.map((mark) => getComputedStyle(mark));
        const paints = styles.flatMap((style) => [style.fill, style.stroke]);
        const blank = ["none", getComputedStyle(document.body).backgroundColor];
        const colours = [...new Set(paints)].filter((paint) => !blank.includes(paint));
        return [document.images.length, colours.map((colour) => colour.match(/\\d+/g).map(Number))];
    """
    page = project.run(*COMMANDS[name], "--format=html").out
    images, colours = in_dark_browser(tmp_path, page, script)
    assert images == 0
    assert len(colours) >= 3
    assert min(map(sum, colours)) > 400


@pytest.mark.parametrize(
    "command", [*COMMANDS.values(), ("check", "--base=HEAD~3"), ("fixes",), ("init",)], ids=" ".join
)
def test_text_fits_80_columns(project, command):
    assert 40 < max(map(len, project.run(*command).out.splitlines())) <= 80


def test_json_holds_no_command_for_a_runner(repo):
    repo.commit("Start", {"##[error]a.py": "x = 1\n"})
    result = repo.run("rank", "--format=json")
    assert result.json["files"][0]["path"] == "##[error]a.py"
    assert "##[" not in result.out

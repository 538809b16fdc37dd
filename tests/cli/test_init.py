import json
import re
import subprocess
from dataclasses import asdict

import jsonschema
import pytest
import yaml

from qa_gate.ci.scaffolding import PLACEHOLDER
from qa_gate.config import Config
from qa_gate.config.gate import GateSettings
from qa_gate.config.reading import parse_document
from qa_gate.errors import InputError
from tests.hosts.tools import program
from tests.schemas import config_schema
from tests.support import PROJECT, Repo

SCHEMA = PROJECT / "templates" / "config.schema.json"
TEMPLATE = (PROJECT / "templates" / "config.yml").read_text()
SETTING = r"(?m)^( *)# (?!always|yaml)([a-z_]+: )"
WORKFLOW = ".github/workflows/qa-gate.yml"


def shape(values):
    return {key: shape(value) if isinstance(value, dict) else None for key, value in values.items()}


def test_the_schema_is_up_to_date():
    assert json.loads(SCHEMA.read_text()) == config_schema()


def test_the_template_shows_every_setting_and_fits_the_schema():
    switched_on = re.sub(SETTING, r"\1\2", TEMPLATE)
    assert shape(yaml.safe_load(switched_on)) == shape(asdict(Config()))
    assert parse_document(Config, switched_on.encode(), "config.yml").gate.inspect_above == 80
    for text in (TEMPLATE, switched_on):
        jsonschema.validate(yaml.safe_load(text), config_schema())


def test_the_template_shows_the_real_defaults_and_takes_reviews():
    without_examples = re.sub(r"For example:\n.*", "", TEMPLATE)
    defaults = Config(gate=GateSettings(inspection_from="reviews"))
    for text in (TEMPLATE, re.sub(SETTING, r"\1\2", without_examples)):
        assert parse_document(Config, text.encode(), "") == defaults


@pytest.mark.parametrize("written", ["80", "80%", "'80 %'", "80,0"])
def test_percentiles_as_people_write_them(written):
    config = parse_document(Config, f"gate:\n  inspect_above: {written}".encode(), "")
    assert config.gate.inspect_above == 80


@pytest.mark.parametrize(
    ("written", "cause"),
    [("0.8", "ambiguous"), ("100", "out of range"), ("high", "not a percentile")],
)
def test_bad_percentiles(written, cause):
    with pytest.raises(InputError, match=f"config.yml:2: .*{cause}"):
        parse_document(Config, f"gate:\n  inspect_above: {written}".encode(), "config.yml")


def test_writes_at_the_top_for_the_default_branch(tmp_path):
    repo = Repo.create(tmp_path / "repo", branch="trunk")
    repo.commit("Start", {"src/a.py": ""})
    result = Repo(repo.path / "src").run("init")
    assert (result.status, PLACEHOLDER in result.out) == (0, True)
    assert (repo.path / ".qa-gate/config.yml").read_text() == TEMPLATE
    assert yaml.safe_load((repo.path / WORKFLOW).read_text())[True]["push"]["branches"] == ["trunk"]


def test_overwrites_nothing(repo):
    repo.write({".qa-gate/config.yaml": "budget: 30%", WORKFLOW: "mine"})
    assert f"Kept {WORKFLOW}" in repo.run("init").out
    assert (repo.path / WORKFLOW).read_text() == "mine"
    assert not (repo.path / ".qa-gate/config.yml").exists()


def test_a_later_run_fills_in_the_placeholder_and_keeps_the_rest(repo):
    repo.run("init", "--forks")
    workflows = [*repo.path.glob(".github/workflows/*")]
    for path in workflows:
        path.write_bytes(b"# mine\r\n" + path.read_bytes())
    before = [path.read_bytes() for path in workflows]
    assert PLACEHOLDER in repo.run("init").out
    said = repo.run("init", "--action", "acme/qa-gate@v1").out
    assert f"Wrote {WORKFLOW}" in said
    assert PLACEHOLDER not in said
    filled = [content.replace(PLACEHOLDER.encode(), b"acme/qa-gate@v1") for content in before]
    assert [path.read_bytes() for path in workflows] == filled != before


def test_gitlab(repo):
    repo.write({".gitlab-ci.yml": ""})
    assert PLACEHOLDER not in repo.run("init", "--action", "acme/qa-gate@v1").out
    job = yaml.safe_load((repo.path / ".gitlab/qa-gate.yml").read_text())["qa-gate"]
    assert "acme/qa-gate@v1" in job["script"][0]
    assert not (repo.path / ".github").exists()


@pytest.mark.parametrize(
    ("pipeline", "stage", "advice"),
    [
        ("stages: [build]\nmake: {stage: build, script: !reference [.a, b]}", ".post", "Include"),
        ("include: [{template: Auto-DevOps.gitlab-ci.yml}]", ".post", "Include"),
        ("deploy: {only: [tags], script: go}", ".post", "for every merge request"),
        ("qa-gate: {script: go}", ".post", "override ours"),
        ("stages: [lint]\ninclude: .gitlab/qa-gate.yml", "lint", "qa-gate.yml\nIn the workflow"),
        ("", "test", "Include"),
    ],
)
def test_the_gitlab_job_fits_the_projects_pipeline(repo, pipeline, stage, advice):
    repo.write({".gitlab-ci.yml": pipeline})
    assert advice in repo.run("init").out
    written = yaml.safe_load((repo.path / ".gitlab/qa-gate.yml").read_text())
    assert (written["qa-gate"]["stage"], "workflow" in written) == (stage, stage != ".post")


def test_the_gitlab_job_installs_the_pinned_versions(repo):
    repo.run("init", "--ci", "gitlab", "--action", "acme/qa-gate@v1")
    script = yaml.safe_load((repo.path / ".gitlab/qa-gate.yml").read_text())["qa-gate"]["script"]
    shell = "\n".join(['pip() { echo "$@"; }', *script[:-1]])
    assert subprocess.check_output(["sh", "-c", shell], text=True).split()[-2:] == [
        "https://raw.githubusercontent.com/acme/qa-gate/v1/constraints.txt",
        "git+https://github.com/acme/qa-gate@v1",
    ]


@pytest.mark.parametrize("options", [("--action", "a/b@c\nrun: x"), ("--forks", "--ci", "none")])
def test_bad_options_write_nothing(repo, options):
    assert repo.run("init", *options).status == 2
    assert not (repo.path / ".qa-gate").exists()


@pytest.mark.parametrize(
    "linter", [("actionlint",), ("zizmor", "--offline", "--strict-collection", "action.yml")]
)
def test_linters_pass_the_action_the_workflows_and_the_templates(repo, linter):
    repo.run("init", "--forks", "--report")
    workflows = [*repo.path.glob(".github/workflows/*"), *PROJECT.glob(".github/workflows/*")]
    assert len(workflows) == 5
    command = [program(linter[0]), *linter[1:], *workflows]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

import json

import pytest

from tests.support import run


class Folder:
    """A project with no git, and its records."""

    def __init__(self, path):
        self.path = path
        self.records = path / ".qa-gate" / "inspections"
        self.records.mkdir(parents=True)

    def write(self, name, content):
        path = self.records / (name if "." in name else f"{name}.yml")
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def record(self, name, reviewers, finders, **more):
        """`finders` holds a word for each defect, with a letter for each reviewer who found it."""
        defects = [{"found_by": list(word)} for word in finders.split()]
        self.write(name, json.dumps({"reviewers": list(reviewers), "defects": defects, **more}))

    def configure(self, settings):
        (self.path / ".qa-gate" / "config.yml").write_text(f"inspection: {settings}")

    def run(self, *args):
        return run("inspection", *args, cwd=self.path)

    def json(self, *args):
        return self.run(*args, "--format", "json").json

    def estimate(self, reviewers, finders, **more):
        self.record("now", reviewers, finders, **more)
        return self.json("estimate", "now")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)

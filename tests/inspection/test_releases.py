"""Files that earlier releases wrote must go on opening whole. Never write them anew."""

import shutil
from pathlib import Path

import pytest
import yaml
from pydantic import TypeAdapter

from qa_gate.config import Config
from qa_gate.config.ranking import parse_share
from qa_gate.config.reading import parse_document
from qa_gate.inspection.records.record import Record

HERE = Path(__file__).parent
WRITTEN = sorted(path.relative_to(HERE).as_posix() for path in HERE.glob("*_release/**/*.yml"))


def assert_kept(written, read):
    if isinstance(written, dict):
        for key, value in written.items():
            assert_kept(value, read[key])
    elif isinstance(written, list):
        for pair in zip(written, read, strict=True):
            assert_kept(*pair)
    elif written is None:
        assert not read
    else:
        assert read == (parse_share(written) if str(written).endswith("%") else written)


@pytest.mark.parametrize("name", WRITTEN)
def test_every_value_is_read_as_it_was_written(name):
    content = (HERE / name).read_bytes()
    read = parse_document(Config if name.endswith("config.yml") else Record, content, name)
    assert_kept(yaml.safe_load(content), TypeAdapter(type(read)).dump_python(read))


def test_its_rounds_are_estimated_under_its_config(folder):
    shutil.copytree(HERE / "first_release", folder.path / ".qa-gate", dirs_exist_ok=True)
    result = folder.json("estimate", "pr-7")
    assert (result["reviewers"], result["counts"]) == (["ana", "ben", "chi"], [3, 1, 1])
    assert (result["found"], result["unfixed"], result["true_total"]) == (3, 1, 4)


def test_an_imported_record_and_a_releases_sample_are_estimated_too(folder):
    shutil.copytree(HERE / "second_release", folder.path / ".qa-gate", dirs_exist_ok=True)
    imported, release = (folder.json("estimate", name) for name in ("pr-8", "release-1.1"))
    assert (len(imported["reviewers"]), imported["found"], imported["unfixed"]) == (4, 3, 0)
    assert (release["reviewers"], release["found"]) == (["ana", "ben", "chi"], 0)

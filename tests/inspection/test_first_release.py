"""Files that the first release wrote must go on opening whole. Never write them anew."""

import shutil
from pathlib import Path

import pytest
import yaml

from qa_gate.config import Config
from qa_gate.config.ranking import parse_share
from qa_gate.config.reading import parse_document
from qa_gate.inspection.records.record import Record

WRITTEN = Path(__file__).parent / "first_release"


def assert_kept(written, read):
    if isinstance(written, dict):
        for key, value in written.items():
            assert_kept(value, read[key])
    elif isinstance(written, list):
        for pair in zip(written, read, strict=True):
            assert_kept(*pair)
    else:
        assert read == (parse_share(written) if str(written).endswith("%") else written)


@pytest.mark.parametrize("name", ["config", "inspections/pr-7", "inspections/pr-7-second"])
def test_every_value_is_read_as_it_was_written(name):
    content = (WRITTEN / f"{name}.yml").read_bytes()
    read = parse_document(Config if name == "config" else Record, content, name)
    assert_kept(yaml.safe_load(content), read.model_dump())


def test_its_rounds_are_estimated_under_its_config(folder):
    shutil.copytree(WRITTEN, folder.path / ".qa-gate", dirs_exist_ok=True)
    result = folder.json("estimate", "pr-7")
    assert (result["reviewers"], result["counts"]) == (["ana", "ben", "chi"], [3, 1, 1])
    assert (result["found"], result["unfixed"], result["true_total"]) == (3, 1, 4)

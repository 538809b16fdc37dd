import os
import re
import shutil
import subprocess
import sysconfig

import pytest

from qa_gate.config.inspection import InspectionSettings, PadbergSettings
from qa_gate.inspection.records.record import Record
from tests.support import PROJECT

GUIDE = (PROJECT / "docs" / "inspections.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("sh"), reason="the guide's commands are for a POSIX shell")
def test_the_guides_commands_run_as_written_and_print_what_it_shows(tmp_path):
    steps = re.findall(r"```sh\n(.*?)```\s+```text\n(.*?)```", GUIDE, re.DOTALL)
    assert len(steps) == GUIDE.count("```sh") == 2
    path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for commands, shown in steps:
        done = subprocess.run(
            ["sh", "-ec", commands], cwd=tmp_path, env=os.environ | path, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        assert " ".join(shown.split()) in " ".join(done.stdout.decode().split())
    assert "What the Bayesian model expects" in (tmp_path / "pool.html").read_text()
    assert f"<title>{tmp_path.name}: " in (tmp_path / "pool.html").read_text()


def test_the_guide_lists_every_key():
    keys = [*Record.model_fields, *vars(InspectionSettings()).keys() - {"padberg"}]
    keys += [f"padberg.{key}" for key in vars(PadbergSettings())]
    assert [key for key in keys if f"`{key}`" not in GUIDE] == []

"""What `.ci/install-tools` installs."""

import os
import shutil

import pytest

from tests.support import PROJECT

TOOLS = PROJECT / ".ci" / "tools"


def program(name):
    path = os.pathsep.join([str(TOOLS / "conda" / "bin"), os.environ["PATH"]])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is missing; run .ci/install-tools")


def tool_file(name):
    if not (TOOLS / name).exists():
        pytest.skip(f"{name} is missing; run .ci/install-tools")
    return TOOLS / name

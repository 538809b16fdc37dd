"""Find and read the config without git, whose import takes a tenth of an estimate's time."""

from collections.abc import Mapping
from pathlib import Path

from qa_gate.config import CONFIG_PATHS, Config
from qa_gate.errors import InputError


def load_config(root: Path) -> Config:
    files = {name: root / name for name in CONFIG_PATHS}
    return config_in({name: file.read_bytes() for name, file in files.items() if file.is_file()})


def config_in(files: Mapping[str, bytes]) -> Config:
    if len(files) > 1:
        raise InputError(f"There are two configs, {' and '.join(files)}. Keep one.")
    for name, content in files.items():
        from qa_gate.config.reading import parse_document

        return parse_document(Config, content, name)
    return Config()

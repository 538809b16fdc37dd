"""`python -m tests.schemas` writes the JSON Schemas in templates/ anew."""

import ast
import inspect
import json
from itertools import pairwise, takewhile

from pydantic import TypeAdapter

from qa_gate.config import Config
from qa_gate.config.documents import Section
from qa_gate.config.values import Settings
from qa_gate.inspection.records.record import Record
from tests.support import PROJECT


def described(model):
    """With each key's docstring. pydantic would read those on every run, which is slow."""
    schema, sections = TypeAdapter(model).json_schema(), {}
    pending = [Section, Settings]
    while pending:
        sections[pending[-1].__name__] = pending[-1]
        pending += pending.pop().__subclasses__()
    for name, part in [(model.__name__, schema), *schema["$defs"].items()]:
        for owner in reversed([*takewhile(_is_own, sections[name].__mro__)]):
            for field, below in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
                if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
                    part["properties"][field.target.id]["description"] = below.value.value
    return schema


def _is_own(owner):
    return owner not in (Section, Settings)


def record_schema():
    return described(Record)


def config_schema():
    """As people write it: a section may be empty, and a lone value stands for a list of one."""
    schema = described(Config)
    for section in schema["$defs"].values():
        section["type"] = ["object", "null"]
        for setting in section["properties"].values():
            if setting.get("type") == "array":
                setting["type"] = ["array", "string", "null"]
        if "ignore" in section["properties"]:
            section["properties"]["ignore"]["type"].insert(1, "object")
    return schema


if __name__ == "__main__":
    for name, schema in (("config", config_schema()), ("inspection", record_schema())):
        path = PROJECT / "templates" / f"{name}.schema.json"
        path.write_text(json.dumps(schema, indent=2) + "\n")

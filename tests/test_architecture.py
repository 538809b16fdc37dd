"""Only `source/` knows a language or a syntax node. Import contracts hold the other layers."""

import ast
from importlib import import_module

import tree_sitter

from qa_gate.source.languages import LANGUAGES
from tests.support import PROJECT

PACKAGE = PROJECT / "src" / "qa_gate"


def node_kinds():
    """Those that no ordinary word could be mistaken for."""
    kinds = set()
    for language in filter(lambda each: each.grammar, LANGUAGES):
        module, _, function = language.grammar.partition(".")
        wheel = import_module(f"tree_sitter_{module}")
        grammar = tree_sitter.Language(getattr(wheel, function or "language")())
        numbers = filter(grammar.node_kind_is_named, range(grammar.node_kind_count))
        kinds |= {kind for kind in map(grammar.node_kind_for_id, numbers) if "_" in kind.strip("_")}
    return kinds


def offences(text, kinds):
    names = {language.name for language in LANGUAGES if len(language.name) > 1}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.value in names or kinds.intersection(node.value.split()[:5]):
                yield node.value
        elif isinstance(node, ast.Attribute) and node.attr in ("syntax", "child_by_field_name"):
            yield node.attr


def test_the_check_finds_a_language_and_a_node():
    text = 'a = name == "Rust" or node.type in "if_statement block".split()'
    assert sorted(offences(text, node_kinds())) == ["Rust", "if_statement block"]


def test_no_code_outside_source_names_a_language_or_a_kind_of_node():
    kinds, files = node_kinds(), PACKAGE.rglob("*.py")
    paths = {file.relative_to(PACKAGE).as_posix(): file for file in files}
    found = {
        path: named
        for path, file in paths.items()
        if not path.startswith("source/")
        and (named := list(offences(file.read_text("utf-8"), kinds)))
    }
    assert found == {}

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_gate.config import Config
from qa_gate.config.reading import parse_document
from qa_gate.errors import InputError

CLEAN = "budget: 30%\npaths:\n  exclude: [gen/]\ninspection:\n  level: 80%\n"
BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join(['*' + old] * 10)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


def parse(content):
    return parse_document(
        Config, content.encode() if isinstance(content, str) else content, "c.yml"
    )


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.rstrip(),
        f"---\n{CLEAN}---\n",
        CLEAN.replace("[gen/]", "gen/"),
        CLEAN.replace("[gen/]", "\n    - gen/\n    -"),
        CLEAN + "  split_by: domain\n  padberg:\ndefault_branch: ~\nfixes:\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content):
    assert parse(content) == parse(CLEAN)
    assert parse(content).paths.exclude == ("gen/",)


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "---\n"])
def test_an_empty_file_gives_the_defaults(content):
    assert parse(content) == Config()


def test_an_unknown_key_is_told_just_the_keys_of_its_section():
    with pytest.raises(InputError, match=r"use one of: include, exclude, critical$"):
        parse("paths:\n  zz: a")


@pytest.mark.parametrize("text", ["no", "on", "0123456", "12e4567", "1.10", "@main", "2027-01-01"])
def test_text_stays_text(text):
    assert parse(f"default_branch: {text}").default_branch == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("budget: 20%\nbugdet: 3", "c.yml:2: `bugdet`: unknown key; did you mean `budget`?"),
        ("paths:\n\n  exlude: a", "c.yml:3: `paths.exlude`: unknown key; did you mean `exclude`?"),
        ("budget: 20%\n\nbudget: 30%", "c.yml:3: `budget` is repeated (first on line 1)"),
        ("inspection:\n  maturing_days: soon", "2: `inspection.maturing_days`: expected a whole"),
        ("inspection:\n  max_remaining: nan", "2: `inspection.max_remaining`: should be a finite"),
        ("inspection:\n  level: 100%", "c.yml:2: `inspection.level`: use a level from 50%"),
        ("inspection:\n  headline: mt", "should be 'bayes' or 'padberg', not 'mt'"),
        ("paths: src", "c.yml:1: `paths`: expected `key: value` lines"),
        ("- a\n- b", "c.yml:1: expected `key: value` lines"),
        ("paths:\n  exclude: [*.js]", "starts with a symbol"),
        ("paths:\n  exclude: *gen", "c.yml:2: a value that starts with * must be in quotes"),
        ("paths:\n\texclude: a", "indent with spaces"),
        ("paths:\n  exclude: [a, b\nbudget: 5%", "c.yml:2: this is not valid YAML"),
        ("budget: 5%\n<<<<<<< HEAD\nmodel: rf\n", "resolve the merge conflict"),
        ("budget: 5%\n---\nmodel: rf", "c.yml:3: a second document"),
        ("budget: 5%\nmodel: \x07", "c.yml:2: there is a control character"),
        ("budget: 5%\n# café".encode("cp1252"), "c.yml:2: this is not UTF-8"),
        pytest.param("a: " + "[" * 400_000, "limit of 20 levels", id="deep"),
        pytest.param(BOMB, "limit of 100,000 values", id="bomb"),
        pytest.param("#" * 1_000_001, "limit of 1,000,000 bytes", id="huge"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(content, message):
    with pytest.raises(InputError) as raised:
        parse(content)
    assert message in str(raised.value)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"[]{}:-,&*!|>'\"#?@%\n \té", "paths", "exclude", ": ", "---"])))
def test_any_text_is_read_or_refused_with_a_line(pieces):
    try:
        assert isinstance(parse("".join(pieces)), Config)
    except InputError as error:
        assert str(error).split(":")[1].isdigit()

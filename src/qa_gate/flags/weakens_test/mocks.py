"""A test now checks a stand-in, and no longer the code that it was about."""

from collections.abc import Iterator

from qa_gate.flags.changed import PairedFile
from qa_gate.flags.flag import Flag, Strength
from qa_gate.flags.tokens import Tokens, flat, is_string, words
from qa_gate.flags.weakens_test.matchers import matcher
from qa_gate.flags.weakens_test.tests import assertions, is_test, test_around
from qa_gate.patterns import regex
from qa_gate.source.lexing.words import is_name
from qa_gate.source.statements import Statement

_WORD = regex(rb"\w+[?!]?")
_GIVES = regex(
    rb"(?:then |and |will |mock )?(?:returns?|resolve[ds]|implementation|side effect)\b.*"
)
_MAKES = (b"lambda", b"fn", b"func", b"function")
_ABOUT_TESTS = frozenset(b"test tests spec py js ts jsx tsx mjs src index".split())
_LONGEST_STAND_IN = 4
"""In statements. A longer function does the work itself."""
_MOST_TESTS = 50
"""So many tests of a file are read to see whether a mock outside them replaces their subject."""


def mocked_subjects(file: PairedFile) -> Iterator[Flag]:
    told = set()
    for pair in file.pairs.written:
        mock = pair.statement
        is_new = pair.gained("mock") > 0 and not mock.has("assertion", "item")
        if not (is_new or _takes_an_imported_name(file, mock, pair.old)):
            continue
        for test in _tests_under(file, mock):
            subject = _replaced_subject(file, mock, test)
            if subject and subject not in told:
                told.add(subject)
                sentence = "replaces {}, whose result {} checks, with a stand-in: {}"
                code = (subject, test.name, mock.heading)
                yield file.flag(
                    "weakens-test", mock.line, sentence, *code, strength=Strength.STRONG
                )


def _takes_an_imported_name(file: PairedFile, new: Statement, old: Statement | None) -> bool:
    """Whether the file now defines for itself what it imported."""
    name = _defined_name(new)
    if old or not name or is_test(new) or not new.has("function", "closure", "type"):
        return False
    imported = {t for each in file.old.root.children if each.has("import") for t in flat(each)}
    if name not in imported or len(list(new.walk())) > _LONGEST_STAND_IN:
        return False
    # One that calls the product is a helper that has moved here.
    imported |= {t for each in file.new.root.children if each.has("import") for t in flat(each)}
    return not any(imported.intersection(each.callees) for each in new.walk())


def _defined_name(statement: Statement) -> bytes:
    return statement.name or next((each.text for each in statement.find("target")), b"")


def _tests_under(file: PairedFile, mock: Statement) -> list[Statement]:
    """The tests of the base that it may reach."""
    if test := test_around(mock):
        return list(filter(None, [file.pairs.partner(test)]))
    scope = test_around(mock.parent or mock, or_suite=True) or mock.root
    before = file.pairs.partner(scope)
    return [each for each in before.walk() if is_test(each)][:_MOST_TESTS] if before else []


def _replaced_subject(file: PairedFile, mock: Statement, test: Statement) -> bytes | None:
    if any(each.has("mock") for each in file.gone_in(test.lines)):
        return None
    replaced, heir = _replaced_names(mock), file.pairs.partner(test)
    still_called = {name for _, name in _calls_checked(heir)} if heir else set()
    own_words = set(words(file.path.rpartition("/")[2].encode(errors="replace")).split())
    mocked_words = {word for name in replaced for word in words(name).split()}
    for owner, name in _calls_checked(test):
        if name not in still_called or _was_mocked(test, name):
            continue
        about = (own_words - _ABOUT_TESTS).union(words(owner).split())
        is_its_own = not owner or not mocked_words.isdisjoint(about)
        if (name in replaced and is_its_own) or _is_from_module(mock, owner or name):
            return name
    return None


def _replaced_names(mock: Statement) -> set[bytes]:
    """Those that come before what the stand-in gives."""
    if not mock.has("mock"):
        return {_defined_name(mock)}
    tokens = flat(mock, lambdas=True)
    if mock.tokens[:1] in ((b"every",), (b"coEvery",)):
        tokens = tuple(token for each in mock.children[:1] for token in each.tokens)
    stops = (at for at, t in enumerate(tokens) if _GIVES.fullmatch(words(t)) or t in _MAKES)
    stop = len(tokens) if mock.text.startswith(b"do") else next(stops, len(tokens))
    # As in `when(cart.total())`. A call whose result is kept, or that follows a name, really runs.
    names_by_a_call = not mock.has("target")
    found = set[bytes]()
    for at, token in enumerate(tokens[:stop]):
        if names_by_a_call or tokens[at + 1 : at + 2] != (b"(",):
            found.update(_WORD.findall(token))
        names_by_a_call = names_by_a_call and not is_string(token)
    return found


def _was_mocked(test: Statement, name: bytes) -> bool:
    return any(each.has("mock") and name in each.text for each in test.walk())


def _is_from_module(mock: Statement, name: bytes) -> bool:
    """Whether it mocks the whole module from which the file imports this name."""
    modules = [token for token in mock.tokens[:5] if is_string(token) and b"/" in token]
    has_factory = any(each.has("item") for each in mock.walk())
    if not modules or (has_factory and name not in mock.text):
        return False
    return any(
        modules[0] in each.tokens and name in flat(each)
        for each in mock.root.children
        if not each.has("mock", "suite", "test")
    )


def _calls_checked(test: Statement) -> list[tuple[bytes, bytes]]:
    """The owner and the name of each call whose result one of its assertions reads."""
    checks = assertions(test)
    read = {name for each in checks for name in each.names}
    defining = (
        each.tokens[targets[0].stop :]
        for each in test.walk()
        if (targets := each.find("target")) and not read.isdisjoint(targets[0].tokens)
    )
    compared = (operand for each in checks for operand in each.claim.operands)
    return [call for tokens in (*compared, *defining) for call in _calls(tokens)]


def _calls(tokens: Tokens) -> Iterator[tuple[bytes, bytes]]:
    for at, name in enumerate(tokens):
        is_member = at > 1 and tokens[at - 1] in (b".", b"->", b"::")
        is_called = tokens[at + 1 : at + 2] == (b"(",) or (is_member and at == len(tokens) - 1)
        if is_called and is_name(name) and not matcher(name).asserts:
            yield tokens[at - 2].lstrip(b"$@") if is_member else b"", name

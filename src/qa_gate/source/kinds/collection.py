"""Which files the usual test runners collect when they are given no config."""

from qa_gate.patterns import regex

_COLLECTED = regex(
    r"(?:.*/)?(?:test[^/]*|[^/]*_test)\.py"
    r"|.*\.(?:test|spec|cy)\.[cm]?[jt]sx?|(?:.*/)?(?:__tests__/.*|test/[^/]*)\.[cm]?[jt]sx?"
    r"|(?:(?![_.]|testdata/)[^/]*/)*[^_./][^/]*_test\.go"
    r"|(?:.*/)?(?:spec/.*_spec|test/.*_test|test/(?:.*/)?test_[^/]*)\.rb"
    r"|(?:.*/)?src/\w*[tT]est\w*/(?:java/(?:.*/)?(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT))\.java"
    r"|.*\.(?:kt|scala|groovy))"
    r"|(?:.*/)?[tT]ests?/.*Test\.php|(?:.*/)?tests/[^/]*\.rs|.*Tests?(?:/.*)?\.(?:cs|swift)"
)
_SET_ASIDE = regex(
    r"(?i)(?:.*/)?(?:\.\w+|_*(?:disabled|skip(?:ped)?|ignored?|archived?|quarantined?|attic|broken"
    r"|build|dist|node_modules)(?:[-_]tests?)?_*)/.*"
)
_IN_A_FOLDER_OF_TESTS = regex(r"(?:.*/)?(?:tests?|__tests__|spec)/.*")
_AWAY_FROM_CODE = regex(r"(?:docs?|scripts?|examples?|tools?|legacy|old|manual|misc|tmp|wip)/.*")
_SNAPSHOT = regex(
    r"(?i).*(?:\.(?:snap|snapshot|ambr|golden|expected)"
    r"|[._-](?:approved|verified|golden|expected)\.\w+"
    r"|(?<![^/])(?:_+snapshots_+|snapshots?|goldens?|expected)/.*\.(?:txt|json|html|xml|out))"
)


def is_snapshot(path: str) -> bool:
    """Whether it holds the output that a test compares with."""
    return bool(_SNAPSHOT.fullmatch(path))


def is_collected(path: str) -> bool:
    return bool(_COLLECTED.fullmatch(path)) and not _SET_ASIDE.fullmatch(path)


def stops_being_collected(old_path: str, path: str) -> bool:
    """Also when it leaves the folder of tests, to which most projects point their runner."""
    leaves = _IN_A_FOLDER_OF_TESTS.fullmatch(old_path) and not _IN_A_FOLDER_OF_TESTS.fullmatch(path)
    is_away = bool(leaves and _AWAY_FROM_CODE.fullmatch(path))
    return is_collected(old_path) and (is_away or not is_collected(path))

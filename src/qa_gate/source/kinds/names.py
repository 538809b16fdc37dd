"""What a path alone suggests. That is enough for mining, but the gate asks for evidence."""

import posixpath
import re
from collections.abc import Mapping

from qa_gate.patterns import regex
from qa_gate.source.kinds import vendoring
from qa_gate.source.kinds.kind import Kind
from qa_gate.source.languages import language_of

# Folder names, in lower case. The outermost one that matches decides.
_FOLDER = regex(
    r"(?P<VENDORED>_vendor|vendored|node_modules|bower_components|(?:third|3rd)[-_]?party"
    r"|site-packages|\.yarn|\.?venv)"
    r"|(?P<TEST>tests?|__(?:tests?\w*|mocks|fixtures|snapshots)__|test[-_]?(?:data|suite|cases)"
    r"|(?:unit|integration|e2e|functional|acceptance|smoke|ui)[-_]?tests?"
    r"|test[-_]?(?:fixtures|utils?|helpers?|support)|(?:android|common|jvm)test"
    r"|.+\.(?:(?:unit|integration|functional|acceptance|ui|e2e|api|load|perf\w*|arch\w*)?tests?"
    r"|specs|benchmarks|test(?:s\.\w+|utilities|helpers))"
    r"|e2e|cypress|fixtures|benches|benchmarks)"
    r"|(?P<EXAMPLE>_?examples)"
    r"|(?P<DOCS>javadocs?|api-?docs|doxygen|_site)"
    r"|(?P<GENERATED>_*generated_*)"
    r"|(?P<CONFIG>\.(?:github|gitlab|circleci|devcontainer|husky|vscode|idea|qa-gate))"
)
# Names that are also common for product code count only at the top of a project.
_TOP_FOLDER = regex(
    r"(?P<TEST>t|specs?|testing|playgrounds?|bench(?:mark)?|fuzz|acceptance|test[-_].+|.+[-_]tests)"
    r"|(?P<EXAMPLE>example|samples?|demos?)"
    r"|(?P<DOCS>docs?|documentation|man)"
    r"|(?P<GENERATED>dist)"
    r"|(?P<VENDORED>pods)"
)
_WORKSPACE = regex(r"^(?:packages|crates|apps|libs|modules|plugins|services|contrib)/[^/]+/")
# Names that say nothing of the kind: of a package such as com.example.test, or of a command.
_JVM_PRODUCT = regex(r"(?<![^/])src/(?:main|\w+Main)/(?:java|kotlin|scala|groovy)/.*", re.DOTALL)
# Gradle's source sets, such as iosTest and testDebug, and Xcode's targets. Case tells their words.
_TEST_TARGET = regex(
    r"(?:.*/)?src/(?:\w+Test|test)(?:[A-Z]\w*)?/(?:java|kotlin|scala|groovy|res\w*|assets)/.*"
    r"|(?:[^/]+|.*(?:UI|Unit|Integration|Snapshot))Tests/.*\.(?:swift|mm?|h|plist)",
    re.DOTALL,
)
# A product has such names too: lab_test.rb, SpeedTest.java, Features/LabTests/Row.swift.
_PERHAPS_TEST = regex(
    r"(?:.*/)?(?:test_[^/]*\.(?:py|rb|c|cc|cpp|sh|lua)|tests\.py|[^/]*_spec\.(?:rb|lua|cr))"
    r"|.*(?:_(?:unit)?tests?\.\w+|[a-z0-9]Tests?\.(?:java|kt|scala|groovy|cs|php|swift))"
    r"|.*Tests/.*\.(?:swift|mm?|h)",
    re.DOTALL,
)
_COMMAND = regex(r"(?<![^/])(?:cmd|commands)/test/")
_LOCK_FILE = regex(
    r".*\.lock(?:b|file)?|.*[.-]lock\.(?:json|ya?ml|hcl)|go(?:\.work)?\.sum|npm-shrinkwrap\.json"
    r"|Package\.resolved"
)
_FILE_NAME = regex(
    rf"(?P<DEPENDENCIES>{_LOCK_FILE.pattern}|package\.json|go\.(?:mod|work)"
    r"|Cargo\.toml|pyproject\.toml|Pipfile|Gemfile|Podfile|pom\.xml"
    r"|composer\.json|(?:.*[-_])?(?:requirements|constraints)[^.]*\.(?:txt|in)|.*\.gemspec)"
    r"|(?P<MINIFIED>.*[.-]min\.(?:[cm]?js|css))"
    r"|(?P<GENERATED>.*(?:\.pb(?:\.gw)?\.\w+|_pb2(?:_grpc)?\.pyi?|[._]generated\.\w+|\.g\.(?:dart|cs)"
    r"|\.freezed\.dart|\.[Dd]esigner\.cs|\.(?:js|css)\.map)|(?:gradlew|mvnw)(?:\.bat|\.cmd)?)"
    r"|(?P<TEST>conftest\.py|tests?\.rs|.*_test\.go"
    r"|.*\.(?:test|spec|cy|test-d|bench)\.[cm]?[jt]sx?"
    r"|.*\.(?:snap|feature|t|bats))"
    r"|(?P<CONFIG>\..*|(?:vite|vitest|jest|eslint|prettier|babel|rollup|rolldown|webpack|postcss"
    r"|playwright|tsdown|tsup|commitlint)\.config\.[\w.]+"
    r"|(?:[jt]sconfig|tslint|typedoc|jsdoc|biome|deno|turbo|nx|lerna|renovate|nodemon|cspell|knip"
    r"|pyrightconfig|api-extractor|stylecop|omnisharp|launchSettings|CMakePresets|devcontainer"
    r"|cypress|release-please-config|xunit\.runner)(?:[.-][\w.-]+)?\.json"
    r"|(?:phpunit|phpcs|psalm|checkstyle)\.xml(?:\.dist)?|CODEOWNERS|MANIFEST\.in|py\.typed)",
    re.DOTALL,
)
_NOT_CODE = regex(
    r"(?P<DOCS>.*\.(?:md|mdx|markdown|rst|txt|adoc|asciidoc|rdoc|pod|tex|[1-9])"
    r"|(?:readme|licen[cs]e|copying|notice|authors|changes|changelog|news|thanks|todo|install"
    r"|contributors|maintainers|release-notes)(?:-[^.]*|\.(?!json|xml|csv|ya?ml)\w+|-.*\d)?)"
    r"|(?P<CONFIG>.*\.(?:ya?ml|toml|ini|cfg|conf|properties|jsonc|json5|env|\w\wproj|sln))"
    r"|(?P<BINARY>.*\.(?:png|jpe?g|gif|ico|webp|pdf|zip|gz|jar|woff2?|ttf|wasm|exe|dll|so|mp[34]))",
    re.DOTALL,
)
_TEST_WORD = regex(r"(?:(?<![a-z])t|T)est(?:s|utils?|helpers?)?(?![a-z])")
_RECORD = regex(r"\.qa-gate/inspections/[^/]*\.ya?ml")


def folder_guesses(folder: str, vendored: Mapping[str, bool]) -> tuple[Kind, ...]:
    """Outermost first."""
    for root in vendoring.roots(folder + "/"):
        if vendored.get(root, vendoring.is_usual_place(root)):
            return *_named_kinds(root), Kind.VENDORED, *_named_kinds(folder + "/")
    return _named_kinds(folder + "/")


def _named_kinds(folder: str) -> tuple[Kind, ...]:
    folder = _COMMAND.sub("cmd/", _JVM_PRODUCT.sub("", folder).lower())
    tops = {folder.partition("/")[0], _WORKSPACE.sub("", folder).partition("/")[0]}
    return tuple(filter(None, (folder_guess(name, name in tops) for name in folder.split("/"))))


def folder_guess(name: str, at_top: bool) -> Kind | None:
    name = name.lower()
    return _matched(_FOLDER, name) or (_matched(_TOP_FOLDER, name) if at_top else None)


def file_guess(path: str) -> Kind | None:
    """The kind that its name is reserved for, or that a build tool gives to its place."""
    guess = Kind.TEST if _TEST_TARGET.fullmatch(path) else _matched(_FILE_NAME, _name(path))
    return None if guess is Kind.TEST and _JVM_PRODUCT.search(path) else guess


def kind_by_extension(path: str) -> Kind:
    """`UNKNOWN` means that only a shebang can tell."""
    name = _name(path)
    if language_of(name):
        return Kind.CODE
    return _matched(_NOT_CODE, name.lower()) or (Kind.DATA if "." in name else Kind.UNKNOWN)


def product_kind(path: str) -> Kind:
    """Its kind once it is known to be no test, example or document."""
    guess = _matched(_FILE_NAME, _name(path))
    kind = guess if guess and not guess.harmless else kind_by_extension(path)
    if kind is not Kind.DOCS:
        return kind
    if not (extension := posixpath.splitext(path)[1]):
        return Kind.UNKNOWN
    return Kind.SHIPPED_TEXT if kind_by_extension(f"any{extension}") is Kind.DOCS else Kind.DATA


def may_be_test(path: str) -> bool:
    """Whether code is named like a test, so that its content must tell."""
    return bool(_PERHAPS_TEST.fullmatch(path)) and not _JVM_PRODUCT.search(path)


def is_named_like_a_test(path: str) -> bool:
    return may_be_test(path) or _matched(_FILE_NAME, _name(path)) is Kind.TEST


def is_only_built_for_tests(path: str) -> bool:
    return path.endswith("_test.go")


def speaks_of_tests(path: str) -> bool:
    """Whether its name holds the word, as `setupTests.ts` and `test_helper.rb` do."""
    return bool(_TEST_WORD.search(_name(path))) or is_named_like_a_test(path)


def telling_word(place: str) -> str:
    """What every mention of a folder or file holds. Many places share it, and so one search."""
    name = _name(place.removesuffix("/")).lower()
    word = next((word for word in ("test", "spec") if word in name), name.partition(".")[0] or name)
    return word if len(word) > 1 else f"{word}/"


def is_record(path: str) -> bool:
    return bool(_RECORD.fullmatch(path))


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.fullmatch(_name(path)))


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _matched(pattern: re.Pattern[str], name: str) -> Kind | None:
    match = pattern.fullmatch(name)
    return Kind[match.lastgroup] if match and match.lastgroup else None

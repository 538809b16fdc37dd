"""Whether a file is product code and, if it is not, what it is."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from qa_gate.patterns import regex
from qa_gate.source import vendoring
from qa_gate.source.attributes import linguist_settings
from qa_gate.source.languages import PLAIN_TEXT, Language, language_of

MAX_SOURCE_BYTES = 2_000_000


class Kind(StrEnum):
    """Each value but the first is the reason shown for skipping a file."""

    CODE = "code"
    TEST = "test"
    EXAMPLE = "example"
    DOCS = "documentation"
    GENERATED = "generated"
    VENDORED = "vendored"
    DEPENDENCIES = "dependency list"
    CONFIG = "configuration"
    DATA = "not code"
    UNKNOWN = "not a known kind of code"
    EXCLUDED = "excluded by the config"
    BINARY = "binary"
    MINIFIED = "minified"
    LFS = "Git LFS pointer"
    TOO_LARGE = "larger than 2 MB"
    UTF16 = "UTF-16 text"
    CR_LINES = "lines end in CR alone, so git sees only one"
    SYMLINK = "symbolic link"
    SUBMODULE = "submodule"
    CONFLICT = "unresolved conflict"
    MISSING = "its content is missing from the clone"

    @property
    def harmless(self) -> bool:
        """Whether the gate waves a change to it through. Any other kind may be the product."""
        return self.name in ("TEST", "EXAMPLE", "DOCS", "DEPENDENCIES", "CONFIG", "EXCLUDED")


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
_TEST_SIGNS = regex(
    rb"(?im)^[ \t]*+(?:(?:import|from|use|using|require\w*|load|source|\#include)\b[^\n]*?"
    rb"(?:\b(?:py|unit|mini|g|google|xc|scala|ko|doc|abs?l|ex)?test(?:ing|able|case|_helper|s)?\b"
    rb"|\b(?:[jnxm]|php|sh)unit|\b(?:rspec|spock|specs2|catch2|gmock)|(?:spec|rails)_helper)"
    rb"|(?:async )?def test\w*\(.*:\s*$|(?:RSpec\.)?(?:describe|it|test)[ (]+['\"]|RSpec\."
    rb"|(?-i:@(?:Test|testable)\b|\[(?:Test|TestMethod|Fact|Theory)\b|\#\[test|TEST(?:_\w+)?\())"
    rb"|(?-i:(?:[<(:]|extends) ?[\w.:\\]*(?:TestCase|::Test|IntegrationTest)\b|\bExUnit\.)"
)
_COMMAND = regex(r"(?<![^/])(?:cmd|commands)/test/")
_FILE_NAME = regex(
    r"(?P<DEPENDENCIES>.*\.lock(?:b|file)?|.*[.-]lock\.(?:json|ya?ml|hcl)|package\.json"
    r"|go\.(?:mod|sum|work)"
    r"|npm-shrinkwrap\.json|Cargo\.toml|pyproject\.toml|Pipfile|Gemfile|Podfile|pom\.xml"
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
_LINGUIST = (Kind.VENDORED, Kind.GENERATED, Kind.DOCS)


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Match paths as .gitignore does."""
    if not patterns:
        return lambda _: False
    if patterns == ["*"]:
        return lambda _: True
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


class PathRules:
    """Sorts paths by the config first, then by .gitattributes, then by convention."""

    def __init__(
        self,
        include: Sequence[str],
        exclude: Sequence[str],
        attributes: Mapping[str, bytes],
        vendored: Mapping[str, bool] | None = None,
    ) -> None:
        """`vendored` holds the folders of which evidence says otherwise than their path does."""
        self._given = (include, exclude, attributes, vendored)
        self._vendored = vendored or {}
        self._include = path_matcher(include)
        self._exclude = path_matcher(exclude)
        settings = linguist_settings(attributes)
        self._settings = [
            (re.compile(glob).fullmatch, Kind(kind), on) for glob, kind, on in settings
        ]
        self._kinds: dict[str, Kind] = {}
        self._folders: dict[str, tuple[Kind, ...]] = {}
        state = (list(include), list(exclude), settings, sorted(self._vendored.items()))
        self.fingerprint = hashlib.sha256(ascii(state).encode()).hexdigest()[:16]

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process compiles its own matchers."""
        return PathRules, self._given

    def kind(self, path: str) -> Kind:
        """`UNKNOWN` means that only a shebang can tell."""
        if path not in self._kinds:
            self._kinds[path] = self._classify(path)
        return self._kinds[path]

    def included(self, path: str) -> bool:
        """Whether the config forces the file in, even if its content looks generated."""
        return self._include(path) and not self._exclude(path)

    def declared(self, path: str) -> bool:
        """Whether the config or .gitattributes, and no guess of ours, says that it is not code."""
        kind = self.kind(path)
        return kind is Kind.EXCLUDED or bool(self._attributes(path).get(kind))

    def may_be_test(self, path: str) -> bool:
        """Whether code is named like a test, so that `is_test` must tell from its content."""
        named = _PERHAPS_TEST.fullmatch(path) and not _JVM_PRODUCT.search(path)
        return bool(named) and not self.included(path)

    def _attributes(self, path: str) -> dict[Kind, bool | None]:
        return {kind: on for matches, kind, on in self._settings if matches(path)}

    def language(self, path: str) -> Language:
        return language_of(path) or PLAIN_TEXT

    def _classify(self, path: str) -> Kind:
        if self._exclude(path):
            return Kind.EXCLUDED
        if self._include(path):
            return Kind.CODE
        declared = self._attributes(path)
        for kind in _LINGUIST:
            if declared.get(kind):
                return kind
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = _folder_kinds(folder, self._vendored)
        by_name = Kind.TEST if _TEST_TARGET.fullmatch(path) else _matched(_FILE_NAME, name)
        if by_name is Kind.TEST and _JVM_PRODUCT.search(path):
            by_name = None
        for guess in (*self._folders[folder], by_name):
            if guess and declared.get(guess) is not False:
                return guess
        if language_of(name):
            return Kind.CODE
        return _matched(_NOT_CODE, name.lower()) or (Kind.DATA if "." in name else Kind.UNKNOWN)


def _matched(pattern: re.Pattern[str], name: str) -> Kind | None:
    match = pattern.fullmatch(name)
    return Kind[match.lastgroup] if match and match.lastgroup else None


def _folder_kinds(folder: str, vendored: Mapping[str, bool]) -> tuple[Kind, ...]:
    """Outermost first."""
    for root in vendoring.roots(folder + "/"):
        if vendored.get(root, vendoring.is_usual_place(root)):
            return *_named_kinds(root), Kind.VENDORED, *_named_kinds(folder + "/")
    return _named_kinds(folder + "/")


def _named_kinds(folder: str) -> tuple[Kind, ...]:
    folder = _COMMAND.sub("cmd/", _JVM_PRODUCT.sub("", folder).lower())
    tops = {folder.partition("/")[0], _WORKSPACE.sub("", folder).partition("/")[0]}
    kinds = (
        _matched(_FOLDER, name) or (_matched(_TOP_FOLDER, name) if name in tops else None)
        for name in folder.split("/")
    )
    return tuple(filter(None, kinds))


# A generator holds the same words, so they count only in a comment, before any output starts.
_GENERATED_NOTICE = regex(
    rb"^[ \t]*(?://|/?\*|\#|--|<!--|;|%|dnl|\"\"\")[^\n]{0,200}?"
    rb"(?:@generated\b|<auto-generated|generated by (?:javadoc|doxygen)"
    rb"|generated.{0,200}do not (?:edit|modify)"
    rb"|do not (?:edit|modify).{0,200}generated"
    rb"|\bthis (?:file|code) (?:is|was|has been) (?:auto-?|automatically )generated)[^\n]*",
    re.IGNORECASE | re.MULTILINE,
)
_ABOUT_ANOTHER = regex(
    rb"(?i)^(?!.*\bthis (?:file|code|module|header|class)\b).*(?:"
    rb"\b(?:which|that|they|it|those|these)(?: (?:is|are|was|were|gets?)|'s|'re) [\w-]*generated"
    rb"|(?:edit|modify) (?:that|those|them|the generated|generated (?:files|code)|[\w/-]+\.\w+)"
    rb"|\b(?:files|ones) (?:in|under|marked|with)\b|(?:contains?|with|has|for) [`'\"]?@generated)"
)
_OUTPUT = regex(rb"<<[-~]?['\"]?[A-Z]|= *[`'\"]|^[ \t]*(?:print|echo|cat)\b", re.MULTILINE)
_HEADER_BYTES = 2_000


def content_kind(content: bytes) -> Kind:
    if len(content) > MAX_SOURCE_BYTES:
        return Kind.TOO_LARGE
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return Kind.UTF16
    if b"\0" in content[:8000]:  # git's own test
        return Kind.BINARY
    if content.startswith(b"version https://git-lfs."):
        return Kind.LFS
    if content.find(b"\n", 0, -1) < 0 <= content.find(b"\r", 0, -2):
        return Kind.CR_LINES
    header = content[:_HEADER_BYTES].removeprefix(b"\xef\xbb\xbf")
    notices = _GENERATED_NOTICE.finditer(header) if b"generated" in header.lower() else ()
    notice = next((each for each in notices if not _ABOUT_ANOTHER.search(each[0])), None)
    if notice and not _OUTPUT.search(header, 0, notice.start()):
        return Kind.GENERATED
    if len(content) > 1_000 + 300 * content.count(b"\n") and _is_dense(content):
        return Kind.MINIFIED
    return Kind.CODE


def is_test(path: str, content: bytes) -> bool:
    """Whether it uses a test framework or defines a test."""
    # Pytest runs any test_*.py, so only functions and classes that test nothing speak against it.
    if re.search(r"(?<![^/])test_[^/]*\.py$", path) and not re.search(
        rb"\b(?:def|class) ", content
    ):
        return True
    return bool(_TEST_SIGNS.search(content))


def _is_dense(content: bytes) -> bool:
    """Long lines alone may be an embedded key or a table; minified code also has few spaces."""
    statements = content.count(b";") + content.count(b"{")
    return content.count(b" ") * 12 < len(content) < statements * 200

"""Tell which files a line of the product imports, loads or ships."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from qa_gate.patterns import regex
from qa_gate.source.kinds import names
from qa_gate.source.kinds.kind import Kind
from qa_gate.source.languages import language_of

# These name tests and documents in order to run or check them.
_TOOLING = regex(
    r"(?:.*/)?(?:(?:\.\w+|scripts?|tools?|hack|ci|tasks|docs?)/.*|setup\.py|noxfile\.py|Rakefile"
    r"|[^/]*(?:\.gradle(?:\.kts)?|\.conf\.js)|(?i:gulp|grunt)file\.\w+)",
    re.DOTALL,
)
_SHIPS = regex(
    r"^\s*(?:COPY|ADD|CMD|ENTRYPOINT|(?:web|worker|release|command|entrypoint):)\s|^//go:embed\b"
    r"|<(?:EmbeddedResource|Content|Compile|None|ProjectReference)\s+(?:Include|Update)"
    r"|<(?:directory|source)>|\bsrcDirs?\b|\b(?:classpath|file):\S|\bloaddata\b"
    r"|(?<![.\w])from\(['\"]|^\s*from ['\"]"
    r"|^\s*RUN (?!.*test)|^-[rce] |=> \.\.?/|\bpath ?[:=] ?['\"]\."
)
_SHIPPED_IN_JSON = regex(r'"(?:main|bin|start|(?:pre|post)?install|\w*deploy\w*)"\s*:\s*"([^"]*)"')
# The names of settings, and the words in them, that are about checking the product.
_CHECKS = regex(
    r"(?i)test|spec|lint|cover|check|ignore|exclude|format|prettier|jest|mocha|cypress|playwright|tox"
    r"|nox|mypy|pyproject|setup\.cfg|tsconfig|lock|\.sln|workspace|attributes|owners|label|bench"
    r"|\bci\b|workflows/(?!.*(?:deploy|release|publish))"
)
_PATH_WITH_SLASH = regex(r"(?<!\S)[^\s/]*/\S*")
_COMMENT = regex(r"\s*(?:\#(?!\s*include)|//|/?\*|--\s|<!--|\{\#)|.*\bdoc *= *include")
_IMPORT = regex(
    r"\s*(?:(?:global )?(?:import|export|from|use|using|\#\s*include)\b|\} from\b"
    r'|(?:[\w.]+ )?"\w+\.\w+/[^"]*"\s*$)|.*\b(?:require\w*|import\w*)[ (]+[\'"]'
)
_FROM_IMPORT = regex(r"\s*from ([\w.]+) import \(?([\w, ]*)")
_IMPORTED_NAME = regex(r"\w+(?:(?:\.|::|\\)\w+)*")
_ABOUT_FILES = regex(
    r"(?i)join|resolve|dir|folder|root|open|read|load|glob|file|resource|embed|static|render"
    r"|template|path(?!\()|(?-i:Path\(|_APPS\b)|\)\s*/\s*['\"]"
)
_SETTINGS = regex(r"(?<![^/])settings\b")
_STRING = regex(r"""(["'`])((?:(?!\1).)*)\1""")
# What stands between the parts of a path that is put together: "a", "b" or "a" / name.
_JOINT = regex(r"""["'`]\s*[,/+]\s*f?["'`]""")
_AT_THE_TOP = regex(r"""(?i)(?:root\w*(?:\.join)?|base_?dir|cwd\(\))[ (,/]+[f$]?["'`](?=\*\.)""")
_LIST = regex(r"""\[\s*["']|^\s*["']""")
_PLACEHOLDER = regex(r"[$#]?\{[^}]*\}|\$\(?\w+\)?|%\(?\w+\)?s?")
_PATH = regex(r"[\w.*@~/\\-]+")
_SEPARATORS = regex(r"[/\\.:]+")
_DOMAIN = regex(r"\w[\w-]*\.[\w.-]+/")
_DOTTED_NAME = regex(r"\w+(?:\.\w+)+")
_LOADERS = {"factories": "factorybot.", "fixtures": "create_fixtures"}
_LONGEST_LINE = 500


class Reference(NamedTuple):
    source: str
    """The path of the file that holds it."""
    target: str
    """As it is written, but with `*` for a part that is filled in when it runs."""
    is_import: bool
    is_mention: bool = False
    """Whether settings only name it. That may be to ship it, or just to check it."""

    def below(self, place: str) -> list[str] | None:
        """The words by which it goes on from a folder or a file, or None if it leads elsewhere."""
        target, parts = self.target.lower(), place.lower().strip("/").split("/")
        if self.is_import and target.startswith("."):
            resolved = posixpath.join(posixpath.dirname(self.source.lower()), target)
            return _after(words(place), words(posixpath.normpath(resolved)))
        written = words(re.sub(r"[^/]*\*.*", "", target.lstrip("*./@~")))
        # A module's own name may come first, as in Go, or the folder of a container.
        skipped = range(len(written) if _DOMAIN.match(target) or target.startswith("/") else 1)
        for depth in range(len(parts)):
            # One word could be anything, unless it is read from a folder above its own file.
            is_near = f"{self.source.lower()}/".startswith("".join(f"{p}/" for p in parts[:depth]))
            for skip in skipped if is_near or len(written) > 1 else ():
                if (rest := _after(words("/".join(parts[depth:])), written[skip:])) is not None:
                    return rest
        return None

    def matches_by_extension(self, path: str) -> bool:
        """Whether it is a pattern such as `*.md` that takes in this file."""
        pattern = re.fullmatch(r"(\*\*/|\./)?\*(\.\w+)", self.target)
        folder, own = posixpath.dirname(self.source), posixpath.dirname(path)
        if not pattern or not path.endswith(pattern[2]):
            return False
        if pattern[1] == "./":  # from the top of its project
            return folder.startswith(own)
        return own == folder or bool(pattern[1] and f"{own}/".startswith(folder))


def loader_of(path: str) -> str | None:
    """What a program calls to load the files of such a folder, without naming them."""
    return next((call for folder, call in _LOADERS.items() if f"/{folder}/" in path), None)


def words(path: str) -> list[str]:
    """Its folders, name and extension, so that `a/b.py`, `a.b` and `A::B` all begin alike."""
    return [word for word in _SEPARATORS.split(path.lower()) if word]


def _after(start: list[str], whole: list[str]) -> list[str] | None:
    return whole[len(start) :] if whole[: len(start)] == start else None


def references_in(source: str, line: str) -> Iterator[Reference]:
    line = _PLACEHOLDER.sub(_starred, line[:_LONGEST_LINE])
    if shipped := line if _SHIPS.search(line) else " ".join(_SHIPPED_IN_JSON.findall(line)):
        for path in _PATH.findall(shipped.replace("\\", "/")):
            # A project file stands for its folder.
            yield Reference(source, re.sub(r"[^/]*\.\w\wproj$", "", path), False)
    elif is_program(source) and not _COMMENT.match(line):
        yield from (Reference(source, c, False) for c in _LOADERS.values() if c in line.lower())
        is_import = bool(_IMPORT.match(line))
        for target in _imported(line) if is_import else _loaded(source, line):
            # A framework imports what a dotted name stands for, as in include("shop.urls").
            yield Reference(source, target, is_import or bool(_DOTTED_NAME.fullmatch(target)))
    elif not (_COMMENT.match(line) or _CHECKS.search(source) or is_program(source)):
        paths = [path for path in _PATH.findall(line.replace("\\", "/")) if "/" in path.strip("/")]
        paths = [path for path in paths if not path.startswith("//")]  # the rest of a web address
        if not _CHECKS.search(_PATH_WITH_SLASH.sub("", line)):
            yield from (Reference(source, path, False, is_mention=True) for path in paths)


def _starred(placeholder: re.Match[str]) -> str:
    """A placeholder may hold a path of its own, as in `${join(root, "docs")}`."""
    return placeholder[0] if _STRING.search(placeholder[0]) else "*"


def is_program(path: str) -> bool:
    language = language_of(path)
    return (
        bool(language and language.measured)
        and names.product_kind(path) is Kind.CODE
        and not _TOOLING.fullmatch(path)
    )


def _imported(line: str) -> list[str]:
    if strings := _STRING.findall(line):
        return [text for _, text in strings]
    if not (python := _FROM_IMPORT.match(line)):
        return _IMPORTED_NAME.findall(line)
    module = python[1].lstrip(".")
    dots = len(python[1]) - len(module)
    folder = ("./" + "../" * (dots - 1) if dots else "") + module.replace(".", "/")
    return [posixpath.join(folder, name) for name in re.findall(r"\w+", python[2]) or [""]]


def _loaded(source: str, line: str) -> Iterator[str]:
    """The strings that may be paths. A lone word or a route counts only beside a word for files."""
    about_files = _ABOUT_FILES.search(_STRING.sub('""', line)) or _SETTINGS.search(source)
    line = _AT_THE_TOP.sub(r"\g<0>./", line)
    # In a list, each string stands for itself.
    for _, text in _STRING.findall(line if _LIST.search(line) else _JOINT.sub("/", line)):
        path = text.rpartition(":")[2] if "://" not in text else ""
        is_whole_path = len(words(path)) > 1 and not path.startswith("/")
        if _PATH.fullmatch(path) and (about_files or is_whole_path):
            yield path.replace("\\", "/")

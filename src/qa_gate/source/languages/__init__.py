"""The languages that qa-gate knows, and which one a file is written in."""

import re
from dataclasses import dataclass

from qa_gate.patterns import regex
from qa_gate.source.languages import syntax
from qa_gate.source.languages.syntax import Syntax

_C = "if for while catch case && || ?"
_PYTHON = "if elif for while except and or"
_WORDS = "if elif elsif elseif unless for foreach while until when case catch rescue and or && ||"


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    extensions: str
    """Separated by spaces. Lizard chooses its reader by the first."""
    syntax: Syntax
    decisions: str = _WORDS
    """The keywords and operators that branch, separated by spaces."""
    measured: bool = True
    """Whether it has a complexity measure."""
    indentation_matters: bool = False
    ignores_case: bool = False
    grammar: str = ""
    """Its wheel's module after `tree_sitter_`, and the function in it if that is not `language`."""
    queries: str = ""
    """The files beside this one that say what its nodes mean, separated by spaces."""
    has_macros: bool = False
    """Whether they mislead its grammar, so that lizard gives better outlines."""
    holds_tests: bool = False
    """Whether tests stand in the files of the product."""
    zero_is_true: bool = False
    comma_makes_tuple: bool = False
    """Whether `(a,)` differs from `(a)`."""
    declarative: bool = False
    """Whether it describes a page, a schema or a build, and is no program."""

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process must get its own table's entry, since languages compare by identity."""
        return language_named, (self.name,)


def language_named(name: str) -> Language:
    return _BY_NAME.get(name, PLAIN_TEXT)


def _unmeasured(
    name: str, extensions: str, lexis: Syntax, decisions: str = _WORDS, *, indented: bool = False
) -> Language:
    return Language(name, extensions, lexis, decisions, False, indented)


def _declarative(
    name: str, extensions: str, lexis: Syntax, decisions: str = _WORDS, *, indented: bool = False
) -> Language:
    return Language(name, extensions, lexis, decisions, False, indented, declarative=True)


PLAIN_TEXT = _unmeasured("text", "", syntax.PLAIN, "")
_SETTINGS = _unmeasured("settings", "", syntax.SETTINGS, "")
_SETTINGS_FILE = regex(
    r".*\.(?:ya?ml|toml|ini|cfg|conf|properties)|(?:.*/)?\.(?:env\b[^/]*|\w+ignore)"
)

LANGUAGES = (
    Language("C", "c h", syntax.C, _C, grammar="c", queries="c", has_macros=True),
    Language(
        "C++",
        "cpp cc cxx c++ hh hpp hxx h++ ipp inl tpp cu cuh ino",
        syntax.C,
        _C,
        grammar="cpp",
        queries="c cpp",
        has_macros=True,
    ),
    Language("Objective-C", "m mm", syntax.C, _C),
    Language("Java", "java", syntax.JAVA, _C, grammar="java", queries="java junit"),
    Language("C#", "cs", syntax.CSHARP, _C + " foreach", grammar="c_sharp", queries="csharp"),
    Language(
        "JavaScript",
        "js cjs mjs",
        syntax.JAVASCRIPT,
        _C,
        grammar="javascript",
        queries="ecmascript javascript jsx",
    ),
    Language(
        "TypeScript",
        "ts cts mts",
        syntax.JAVASCRIPT,
        _C,
        grammar="typescript.language_typescript",
        queries="ecmascript typescript",
    ),
    Language(
        "JSX",
        "tsx jsx",
        syntax.JAVASCRIPT,
        _C,
        grammar="typescript.language_tsx",
        queries="ecmascript typescript jsx",
    ),
    Language("Vue", "vue", syntax.COMPONENT, _C),
    Language("Svelte", "svelte", syntax.COMPONENT, _C),
    Language(
        "Python",
        "py pyw pyi",
        syntax.PYTHON,
        _PYTHON,
        indentation_matters=True,
        comma_makes_tuple=True,
        grammar="python",
        queries="python",
    ),
    Language(
        "Notebook",
        "ipynb",
        syntax.PYTHON,
        _PYTHON,
        indentation_matters=True,
        comma_makes_tuple=True,
    ),
    Language("GDScript", "gd", syntax.PYTHON, indentation_matters=True),
    Language("Go", "go", syntax.GO, "if for case && ||", grammar="go", queries="go"),
    Language(
        "Rust",
        "rs",
        syntax.RUST,
        "if for-in while loop => && || )?",
        comma_makes_tuple=True,
        grammar="rust",
        queries="rust",
        holds_tests=True,
    ),
    Language(
        "Ruby",
        "rb rake",
        syntax.RUBY,
        _WORDS.replace("case", "?"),
        grammar="ruby",
        queries="ruby",
        zero_is_true=True,
    ),
    Language(
        "PHP",
        "php phtml",
        syntax.PHP,
        _C + " foreach elseif match",
        grammar="php.language_php",
        queries="php",
    ),
    Language("Swift", "swift", syntax.KOTLIN, _C + " guard", grammar="swift", queries="swift"),
    Language(
        "Scala",
        "scala",
        syntax.KOTLIN,
        "if for while catch case && ||",
        grammar="scala",
        queries="scala junit",
    ),
    Language(
        "Kotlin",
        "kt kts",
        syntax.KOTLIN,
        "if for while catch && || ?:",
        grammar="kotlin",
        queries="kotlin junit",
    ),
    Language("Groovy", "groovy gvy gy gsh gradle", syntax.GROOVY, _C),
    Language("Dart", "dart", syntax.GROOVY, _C),
    Language("Solidity", "sol", syntax.GROOVY, _C),
    Language("Zig", "zig", syntax.ZIG, "if for while catch try orelse and or =>"),
    Language("Lua", "lua", syntax.LUA, grammar="lua", queries="lua", zero_is_true=True),
    Language("Perl", "pl pm perl", syntax.PERL, _WORDS + " ?"),
    Language("R", "r", syntax.HASH, "if for while repeat switch ifelse tryCatch && ||"),
    Language("Erlang", "erl hrl es escript", syntax.ERLANG, _WORDS + " andalso orelse"),
    Language("OCaml", "ml", syntax.OCAML),
    Language("F#", "fs fsx", syntax.ML_WITH_SLASHES, indentation_matters=True),
    Language("TTCN-3", "ttcn ttcnpp", syntax.JAVA, _WORDS + " alt"),
    Language("Fortran", "f90 f95 f03 f08 fpp", syntax.FORTRAN, _WORDS + " do", ignores_case=True),
    Language(
        "Fortran 77", "f f70 for ftn", syntax.FIXED_FORTRAN, _WORDS + " do", ignores_case=True
    ),
    Language("Structured Text", "st", syntax.ML_WITH_SLASHES, ignores_case=True),
    Language("PL/SQL", "pks pkb pls plb pck", syntax.SQL, ignores_case=True),
    Language("COBOL", "cbl cob cobol", syntax.COBOL, ignores_case=True),
    Language("Gherkin", "feature", syntax.SHELL, ""),
    Language("Twig", "twig", syntax.TEMPLATE, declarative=True),
    # Lizard reads .sql as PL/SQL, but most of it is queries and migrations, with no function.
    Language("SQL", "sql psql", syntax.SQL, measured=False, ignores_case=True),
    _unmeasured("Shell", "sh bash zsh ksh fish", syntax.SHELL),
    _unmeasured("PowerShell", "ps1 psm1", syntax.POWERSHELL),
    _unmeasured("Batch", "bat cmd", syntax.BATCH),
    _unmeasured("Awk", "awk", syntax.SHELL),
    _unmeasured("Tcl", "tcl", syntax.SHELL),
    _declarative(
        "Makefile",
        "mk mak make am",
        syntax.SHELL,
        "ifeq ifneq ifdef ifndef if && ||",
        indented=True,
    ),
    _declarative("Dockerfile", "dockerfile", syntax.SHELL),
    _declarative("CMake", "cmake", syntax.CMAKE, "if elseif foreach while AND OR"),
    _declarative("Autoconf", "m4 ac", syntax.M4),
    _declarative("Meson", "meson", syntax.HASH),
    _declarative("Starlark", "bzl bazel star", syntax.PYTHON, indented=True),
    _unmeasured("Cython", "pyx pxd pxi", syntax.PYTHON, indented=True),
    _unmeasured("Terraform", "tf hcl", syntax.TERRAFORM, "if for for_each && || ?"),
    _unmeasured("Rego", "rego", syntax.HASH, "if else"),
    _unmeasured("Apex", "cls trigger apex", syntax.GROOVY, _C),
    _unmeasured("MATLAB", "matlab", syntax.MATLAB),
    _unmeasured("Nix", "nix", syntax.SHELL),
    _declarative("CSS", "css", syntax.CSS, ""),
    _declarative("Sass", "scss sass less styl", syntax.SASS, "if for each while"),
    _declarative(
        "Template",
        "html htm j2 jinja jinja2 erb ejs hbs mustache liquid njk tmpl tpl gotmpl jsp cshtml "
        "razor astro heex eex xsl xslt",
        syntax.TEMPLATE,
        "",
    ),
    _unmeasured("Elixir", "ex exs", syntax.HASH),
    _unmeasured("Julia", "jl", syntax.HASH),
    _unmeasured("Crystal", "cr", syntax.RUBY),
    _unmeasured("Nim", "nim", syntax.HASH, indented=True),
    _unmeasured("CoffeeScript", "coffee", syntax.HASH, indented=True),
    _unmeasured("Haskell", "hs elm purs", syntax.HASKELL, indented=True),
    _unmeasured("Lisp", "clj cljs cljc lisp el scm rkt", syntax.LISP),
    _unmeasured("Pascal", "pas dpr", syntax.ML_WITH_SLASHES),
    _unmeasured("Visual Basic", "vb vbs bas", syntax.BASIC),
    _unmeasured("Assembly", "s asm", syntax.C, ""),
    _unmeasured("Verilog", "v sv svh", syntax.C, _C),
    _unmeasured("VHDL", "vhd vhdl", syntax.SQL),
    _unmeasured("Shader", "glsl hlsl wgsl vert frag metal", syntax.C, _C),
    _unmeasured("Grammar", "y yy l g4", syntax.C, _C),
    _declarative("Protocol Buffers", "proto thrift", syntax.C, ""),
    _declarative("GraphQL", "graphql gql", syntax.HASH, ""),
)

_BY_NAME = {language.name: language for language in (*LANGUAGES, _SETTINGS)}
_BY_EXTENSION = {
    extension: language for language in LANGUAGES for extension in language.extensions.split()
}
_BY_FILE_NAME = {
    "makefile": "Makefile",
    "gnumakefile": "Makefile",
    "dockerfile": "Dockerfile",
    "containerfile": "Dockerfile",
    "cmakelists.txt": "CMake",
    "meson.build": "Meson",
    "rakefile": "Ruby",
    "jenkinsfile": "Groovy",
}
_BY_INTERPRETER = {
    **dict.fromkeys(("sh", "bash", "dash", "ash", "ksh", "zsh", "fish"), "Shell"),
    **dict.fromkeys(("python", "pypy", "uv"), "Python"),
    **dict.fromkeys(("node", "nodejs", "bun"), "JavaScript"),
    **dict.fromkeys(("deno", "tsx", "ts-node"), "TypeScript"),
    **dict.fromkeys(("tclsh", "wish", "expect"), "Tcl"),
    **{name.lower(): name for name in ("Perl", "Ruby", "PHP", "Lua", "Awk", "Groovy", "Elixir")},
    "Rscript": "R",
    "pwsh": "PowerShell",
    "make": "Makefile",
}
_LEXERS = {
    "JSX": "tsx", "Svelte": "html", "Notebook": "json", "Template": "html", "Sass": "scss",
    "Autoconf": "sh", "Apex": "java", "PL/SQL": "sql", "Visual Basic": "vbnet", "Assembly": "gas",
    "Shader": "glsl", "Protocol Buffers": "protobuf", "Fortran 77": "fortranfixed",
}  # fmt: skip
"""Where Pygments has another name for a language."""


def lexer_name(language: Language) -> str:
    return _LEXERS.get(language.name, language.name.lower())


def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2].lower().removesuffix(".in")  # config.h.in is C with blanks
    stem, dot, extension = name.rpartition(".")
    if name in _BY_FILE_NAME:
        return _BY_NAME[_BY_FILE_NAME[name]]
    if dot and extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    if stem in ("dockerfile", "makefile") and extension not in ("md", "txt", "dockerignore"):
        return _BY_NAME[_BY_FILE_NAME[stem]]
    return None


def language_of_settings(path: str) -> Language | None:
    """Such a file is not ranked, but its comments can be told from the rest."""
    return _SETTINGS if _SETTINGS_FILE.fullmatch(path) else None


def language_of_m_file(content: bytes) -> Language:
    """MATLAB and Objective-C share `.m`, and only the second has directives and C's comments."""
    is_c = re.search(
        rb"(?m)^[ \t]*(?:#[ \t]*(?:import|include)|@(?:impl|interface)|/[/*])", content
    )
    is_matlab = re.search(rb"(?m)^[ \t]*(?:%|(?:function|classdef|end)\b)", content)
    return _BY_NAME["MATLAB" if is_matlab and not is_c else "Objective-C"]


def language_of_script(content: bytes) -> Language | None:
    """The language that a shebang names; plain text if it names one that we do not know."""
    if not re.match(rb"#! ?/", content):
        return None
    for word in content[2:200].partition(b"\n")[0].decode("latin-1").split():
        interpreter = word.rpartition("/")[2].rstrip("0123456789.")
        if interpreter in _BY_INTERPRETER:
            return _BY_NAME[_BY_INTERPRETER[interpreter]]
    return PLAIN_TEXT

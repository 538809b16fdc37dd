import subprocess
import sys

import pytest
from lizard_languages import get_reader_for, languages

from qa_gate.source.languages import LANGUAGES, language_of, language_of_script


def test_every_language_that_lizard_reads_is_measured_by_its_own_reader():
    for reader in languages():
        for extension in set(reader.ext) - {"sql"}:
            language = language_of(f"a.{extension}")
            assert language and language.measured, extension
            assert get_reader_for("a." + language.extensions.split()[0]) is reader


def test_no_extension_is_claimed_twice():
    extensions = [extension for language in LANGUAGES for extension in language.extensions.split()]
    assert len(extensions) == len(set(extensions))


@pytest.mark.parametrize(
    "path",
    [
        "a.sh",
        "db/1.sql",
        "main.tf",
        "a.css",
        "Makefile",
        "Dockerfile.dev",
        "CMakeLists.txt",
        "a.ex",
    ],
)
def test_other_code_is_known_but_unmeasured(path):
    assert language_of(path).measured is False


@pytest.mark.parametrize(
    ("first_line", "name"),
    [
        (b"#!/bin/sh\r", "Shell"),
        (b"#!/usr/bin/env -S python3.12 -u", "Python"),
        (b"#! /usr/bin/perl -w", "Perl"),
        (b"#!/usr/bin/unheard-of", "text"),
        (b"#![no_std]", None),
        (b"", None),
    ],
)
def test_a_shebang_names_the_language(first_line, name):
    language = language_of_script(first_line + b"\nbody\n")
    assert (language and language.name) == name


def test_no_parser_is_imported_until_a_file_is_parsed():
    program = (
        "import sys; from qa_gate.source import kinds, lexing, document;"
        "from qa_gate.cache.keys import _installed;"
        "print(_installed('lizard'), _installed('radon'));"
        "kinds.PathRules([], [], {}).kind('a.c');"
        "assert not [m for m in sys.modules if m.startswith(('lizard', 'radon', 'pathspec'))]"
    )
    versions = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "lizard-" in versions and "radon-" in versions

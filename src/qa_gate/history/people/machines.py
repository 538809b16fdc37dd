"""Tell bots and coding agents from people."""

import re

from qa_gate.git.signatures import split_signature
from qa_gate.patterns import regex

_AGENTS = (
    r"(?:chat)?gpt|codex|copilot|claude|gemini|cursor|aider|openhands|opencode|windsurf|qwen"
    r"|deepseek|grok|codegen|coderabbit(?:ai)?|lovable|dependabot|renovate|weblate"
    r"|github(?: actions?)?|gitlab|gerrit code review"
)
_PRODUCT_WORDS = (
    r"open ?ai|anthropic|google|github|code|coder|coding|cli|opus|sonnet|haiku|pro|flash|mini|max"
    r"|preview|autofix|v?\d[\w.]*"
)
# "Claude Dupont" is a person: all of the name has to be that of a product.
_PRODUCT = regex(
    rf"(?:(?:{_PRODUCT_WORDS}) )*(?:{_AGENTS})[\d.]*(?: (?:{_PRODUCT_WORDS}|{_AGENTS}))*"
)
_ROLE = regex(r"\b(?:bot|robot)\b|\b(?:agent|assistant|automation|autofix|ci)$")
# Case tells these from Abbot, and from the name Ai.
_MARK = regex(r"[a-z]Bot\b|[a-z] AI\b|[A-Za-z][ -][A-Z]?\d+\.\d+\b")
_ADDRESS = regex(
    r".*\[bot\]@.*|(?:.*[._+-])?(?:bot|agent)@.*|cursoragent@.*"
    r"|(?:\d+\+)?(?:codex|copilot|openhands|opencode)@.*"
    r"|no-?reply@(?:anthropic\.com|openai\.com|.*\.ai)"
)


def is_machine(signature: str) -> bool:
    name, address = split_signature(signature)
    # A remark does not change who signs: "Ana Lis (aider)", "Claude (1M context)".
    name = re.sub(r"(?<=.)\(.*\)", "", name).strip()
    words = " ".join(re.findall(r"[^\W_]+(?:\.\d+)*", name.casefold()))
    return bool(
        _PRODUCT.fullmatch(words)
        or _ROLE.search(words)
        or _MARK.search(name)
        or _ADDRESS.fullmatch(address.casefold())
    )

"""The protections that frameworks offer, by the words of the names that turn each on and off.

Every pattern is matched against `tokens.words`, so it holds for any language's way to spell a name.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from qa_gate.flags.tokens import NOTHING, Tokens, is_string, words
from qa_gate.patterns import regex


class Reach(IntEnum):
    """Where a name that turns a protection off is worth a flag."""

    EDITS = 0
    """In a statement that was there. New code often has good reasons for it."""
    OLD_CODE = 1
    """Also in a new statement of a function, class or file that was there."""
    ANYWHERE = 2


class Protection(NamedTuple):
    name: str
    """As a flag calls it."""
    applied_by: re.Pattern[bytes]
    """Found in a name that applies it by being there."""
    setting: re.Pattern[bytes]
    """All of a name that turns it off when it is set to false or to nothing."""
    lifted_by: re.Pattern[bytes]
    """All of a name that turns it off by being there, or by being set to true."""
    negated_by: re.Pattern[bytes]
    """Likewise, for a name that applies it but has a negative word too."""
    reach: Reach = Reach.OLD_CODE


def _protection(
    name: str, applied_by: bytes, setting: bytes, lifted_by: bytes, reach: Reach = Reach.OLD_CODE
) -> Protection:
    negated = rb"(?!assert )(?:\w+ )*?%b (?:\w+ ){0,2}?(?:%b)(?: \w+){0,2}" % (_WITHOUT, applied_by)
    exempted = rb"(?:\w+ )*?(?:%b)(?: \w+)? %b(?: \w+)?" % (applied_by, _EXEMPT)
    return Protection(
        name,
        regex(rb"\b(?:%b)\b" % applied_by),
        regex(rb"(?:set |with |use |enabled? )?(?:%b)(?: enabled)?" % setting),
        regex(lifted_by),
        regex(_NEVER if reach is Reach.EDITS else b"%b|%b" % (negated, exempted)),
        reach,
    )


_WITHOUT = rb"(?:skip|disable|ignore|ignoring|bypass|without|no|noop|suppress|exempt)"
_EXEMPT = rb"(?:exempt|exemptions?|disabled?|not required|bypass|optional)"
_NEGATIVE = regex(rb"\b%b | %b" % (_WITHOUT, _EXEMPT))
_ANY = rb"(?:\w+ )*"
_NEVER = rb"(?!)"

TLS = _protection(
    "TLS verification",
    rb"(?:ssl|tls|certs?|certificates?|host ?name) (?:verif|valid|check)\w*|verify (?:peer|ssl|tls)"
    rb"|cert required|(?:force|requires?) (?:ssl|https|tls|secure)|https redirect\w*",
    rb"verify|%b(?:verify ?(?:ssl|tls|certs?|certificates?|peer|host)\w*(?: name)?|ssl verify"
    rb"|(?:ssl|tls|cert|certificate|hostname) (?:verification|validation|redirect)|check hostname"
    rb"|reject unauthorized|strict ssl|validate certs|force ssl|require https(?: metadata)?"
    rb"|check certificate revocation list)|ssl" % _ANY,
    rb"%b(?:insecure skip verify|verify none|cert none|unverified context|trust all%b"
    rb"|accept (?:invalid|any|all) (?:server )?(?:cert|host)\w*(?: validator)?|allow self signed"
    rb"|allow all hostname verifier|insecure trust manager factory|ignore https errors"
    rb"|trust server certificate|(?:with|use|allow) insecure|insecure channel)"
    % (_ANY, rb"(?: \w+)*"),
    Reach.ANYWHERE,
)
CSRF = _protection(
    "CSRF protection",
    rb"csrf|xsrf|csurf|(?:anti ?)?forgery|authenticity|same site|(?:check|verify) origin",
    rb"%b(?:csrf|xsrf|forgery|same ?site|origin check|check origin)(?: protect\w*| check\w*"
    rb"| default)*" % _ANY,
    rb"null session",
)
PRIVILEGE = _protection(
    "a check of permission",
    rb"authori[sz]\w+|(?:has|requires?|check|ensure|verify|is|only|assert) (?:any )?(?:admin|staff"
    rb"|superuser|owner|roles?|perms?|permissions?|authority|scopes?|policy|access|claim)"
    rb"|(?:admin|staff|member|roles?|permissions?|owner|scopes?) (?:only|required|allowed|guard"
    rb"|middleware|check)|passes test|secured|is granted|deny access|policy scope"
    rb"|permission classes"
    rb"|(?:require|ensure|check|verify|is) \w+ (?:admin|owner|permission)|ensure \w+ is admin",
    rb"%b(?:(?:require|check|enforce) (?:admin|permissions?|roles?)|authorization enabled"
    rb"|(?:pre post|secured|security) enabled|permission classes)" % _ANY,
    rb"permit all|allow any|allow all|public access|\w+ or read only",
)
LOGIN = _protection(
    "authentication",
    rb"authenticat(?:e|ed|ion classes|ion middleware)|use authentication|(?:requires?|ensure|check"
    rb"|verify|with|use|is) (?:user |basic |jwt )?(?:auth|authentication|login|logged in|signed in"
    rb"|token|jwt|api key|session)|require user|(?:auth|login|jwt|token|authentication|api key)"
    rb" (?:required|guard|middleware|filter|user|check)|get current (?:active )?user|^(?:auth"
    rb"|protect)$",
    rb"auth|%b(?:requires? (?:auth|authentication|login)|(?:auth|authentication|login)"
    rb" (?:required|enabled)|credentials required|authentication classes)" % _ANY,
    rb"allow anonymous|anonymous allowed|(?:skip|without) (?:before (?:action|filter)|middleware)",
)
SIGNATURE = _protection(
    "a check of a signature or a token",
    rb"^verify$|(?:verify|check|validate) (?:\w+ )?(?:signature|hmac|password|expiry|checksum)"
    rb"|compare digest|(?:timing safe|hash) equals?|constant time compare|secure compare"
    rb"|fixed time equals|construct event|parse (?:claims jws|signed claims)",
    rb"(?:verify|validate|require|check) (?:signature|signed tokens|exp\w*|aud\w*|iss\w*|lifetime)"
    rb"(?: \w+)*",
    rb"ignore expiration|parse unverified|%b(?:insecure (?:decode|disable)|unsafe allow none)%b"
    rb"|get unverified claims" % (_ANY, rb"(?: \w+)*"),
)
VALIDATION = _protection(
    "validation",
    rb"validat(?:e|es|ed|ors?|ion)|^valid$|is valid|full clean|safe parse|^permit$|schema$",
    rb"validate(?: \w+){0,2}|%b(?:validation|run validators|forbid non whitelisted)|whitelist"
    % _ANY,
    rb"permit!|to unsafe h\w*|model construct|unguard\w*|update columns?"
    rb"|suppress model state invalid filter|validate never",
)
ESCAPING = _protection(
    "escaping",
    rb"(?<!un )escape\w*|saniti[sz]e\w*|html ?(?:specialchars|entities|encode)|encode (?:uri"
    rb"|for)\w*"
    rb"|url ?encode|^quote(?: \w+)?$|purify|bleach|strip tags|secure filename|^(?:esc|h|e|xss)$"
    rb"|format html|text content|inner text|safe (?:load|join|loader)|literal eval|^basename$",
    rb"%b(?:auto ?escape|saniti[sz]e\w*|(?:html|xml) escape|escape \w+)|escape" % _ANY,
    rb"mark safe|html safe|dangerously set inner html|inner html|bypass security trust \w+"
    rb"|(?:mvc )?html string|raw|markup|unsafe (?:load|loader|html)|shell|html",
    Reach.EDITS,
)
TIMEOUT = _protection(
    "a timeout",
    rb"(?<!^set )(?<!^clear )timeouts?|deadline|wait for$",
    rb"(?!.*cache)%btimeout(?: \w+)?" % _ANY,
    rb"infinite(?: time span)?",
    Reach.EDITS,
)
LIMIT = _protection(
    "a limit",
    rb"rate ?limit\w*|throttl\w+|^limiter$|(?:max bytes|limit) reader|(?:body|size) limit\w*"
    rb"|max (?:content length|body\b.*|upload\b.*)",
    rb"%b(?:rate ?limit\w*|throttl\w+|lockout(?: on failure)?)" % _ANY,
    rb"disable request size limit",
)
BROWSER = _protection(
    "a protection in the browser",
    rb"helmet|hsts|content security policy|x? ?frame options|clickjacking|security middleware"
    rb"|http ?only|secure headers",
    rb"%b(?:secure|http ?only|hsts(?: seconds)?|content security policy|frameguard|nosniff"
    rb"|web security|context isolation)" % _ANY,
    rb"(?:cors )?(?:origin )?allow (?:any|all)(?: origins?)|cors origin allow all|node integration",
)
OWNER = _protection(
    "a filter by owner",
    rb"^(?:\w+ )*?(?:current )?(?:user|owner|tenant|account|org|organi[sz]ation|author|customer"
    rb"|team"
    rb"|workspace|company|created by)(?: id)?$|(?:by|and|for) (?:user|owner|tenant|account)\w*",
    _NEVER,
    rb"unscoped|without global scopes?|ignore query filters|without tenant",
    Reach.EDITS,
)
PROTECTIONS = (
    TLS,
    CSRF,
    PRIVILEGE,
    LOGIN,
    SIGNATURE,
    VALIDATION,
    ESCAPING,
    TIMEOUT,
    LIMIT,
    BROWSER,
    OWNER,
)
DEBUG_PAGES = _protection("the hiding of debug pages", _NEVER, _NEVER, _NEVER)
ORIGINS = _protection("the limit on hosts or origins", _NEVER, _NEVER, _NEVER)
PARAMETERS = _protection("the parameters of a query", _NEVER, _NEVER, _NEVER)
OF_ACCESS = (CSRF, PRIVILEGE, LOGIN)

CONSTRAINT = regex(
    rb"not (?:null|blank|empty)|size|min\b.*|max\b.*|pattern|email|required|range|positive.*|past"
    rb"|string length|length|regular expression|is [a-z]+(?: \w+)?|matches|decimal m\w+|assert"
    rb"|[gl][te]|regex|int|url|uuid|strict"
)
"""Annotations that validate a field, in a file that speaks of validation."""
ALLOWS_ALL = regex(rb"%b(?:allowed hosts|origins?|allow(?:ed)? origin patterns)" % _ANY)
"""Settings that let anyone in when they hold `*`."""
LISTS_EXEMPTIONS = regex(
    rb"except|%b(?:exempt\w*|public|unprotected|unauthenticated|anonymous|open|no auth|skip auth"
    rb"|auth (?:white|allow) ?list) (?:\w+ )?(?:paths?|urls?|routes?|endpoints?|views|prefixes)"
    % _ANY
)
ONLY_AS_AN_OPTION = (b"shell", b"html")
ONLY_AS_A_WRAPPER = regex(rb"raw|markup|html")
"""Common words, which lift escaping only as in `shell=True` and `raw(text)`."""
SINKS = (b"text content", b"inner text", b"safe loader")
"""These escape without being called."""
PLAIN_FORM = regex(
    rb"decode\w*|load|loader|eval|loads|str|string|to s|format|join|equals?|parse\w*(?: \w+)*"
    rb"|json|body"
    rb"|data|post|all|background|todo|default client|inner html|mark safe|with cancel|clone"
    rb"|to owned"
)
"""What does the same work as a protective call, without the protection."""
OFF = frozenset((b"false", b"0", b"off", b"none", b"never", b"infinity", *NOTHING))
_NO_NAME = regex(rb"[ /]|(?i:authorization)\W$")
"""In a sentence, a path or a request's header."""
_NAMES_KEPT = 4096
_LONGEST_NAME = 80


@lru_cache(_NAMES_KEPT)
def applied_by(token: bytes) -> Protection | None:
    """A string counts if it is one name, such as that of a middleware."""
    if len(token) > _LONGEST_NAME or (is_string(token) and _NO_NAME.search(token)):
        return None
    own = words(token)
    found = (each for each in PROTECTIONS if each.applied_by.search(own))
    return next(found, None) if own and not lifted_by(token) else None


@lru_cache(_NAMES_KEPT)
def lifted_by(token: bytes) -> Protection | None:
    own = words(token) + (b"!" if token == b"permit!" else b"")
    is_negative = _NEGATIVE.search(own)  # few are, and the patterns are slow to compile
    found = (
        each
        for each in PROTECTIONS
        if each.lifted_by.fullmatch(own) or (is_negative and each.negated_by.fullmatch(own))
    )
    return next(found, None) if len(token) <= _LONGEST_NAME else None


@lru_cache(_NAMES_KEPT)
def set_by(token: bytes) -> Protection | None:
    found = (each for each in PROTECTIONS if each.setting.fullmatch(words(token)))
    return next(found, None) if len(token) <= _LONGEST_NAME else None


def is_off(tokens: Tokens, name: bytes) -> bool:
    return name in tokens and any(t.lower() in OFF for t in tokens[tokens.index(name) :][2:3])

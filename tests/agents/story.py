"""A shop whose guard against expired cards was added by a fix."""

import re

FIX = "Fix crash on an expired card"
GUARD = "    if card.expired:\n        raise Declined(card)\n"


def pay(name="pay", guard=GUARD, last="    return charge(card, amount)\n"):
    return f"def {name}(card, amount):\n    log(amount)\n{guard}{last}\n\n"


GUARDED, UNGUARDED = {"pay.py": pay()}, {"pay.py": pay(guard="")}


def with_a_fix(repo, message=FIX, files=None):
    repo.commit("Start", UNGUARDED | (files or {}))
    return repo.commit(message, GUARDED)


def trailer_in(text, reason="The bank checks it"):
    return re.search(r"Qa-Gate-Accept: \w+ ", text)[0] + reason

"""A job no longer waits for a check, or a matrix loses one of its cases."""

import re
from collections.abc import Iterator

from qa_gate.flags.flag import Flag
from qa_gate.flags.weakens_check.files import ConfigFile
from qa_gate.flags.weakens_check.formats import Node, settings_in
from qa_gate.flags.weakens_check.pipelines import runs_in


def weakened_jobs(file: ConfigFile) -> Iterator[Flag]:
    if file.new.row.get("runs") != "workflow":
        return
    old, new = file.old.tree.at("jobs").entries, file.new.tree.at("jobs").entries
    checking = {run.context.job for run in runs_in(file.new) if run.is_certain}
    for name in (name for name in new if name in old):
        if name in checking:
            yield from _lost_cases(file, name, old[name], new[name])
            continue
        waited = _waited_for(name, new)
        for needed in (each.text for each in old[name].at("needs").items):
            if needed in checking and needed not in waited:
                line = new[name].at("needs").line
                yield file.flag({}, line, "lets {} run without waiting for {}", name, needed)


def _waited_for(name: str, jobs: dict[str, Node]) -> set[str]:
    found, pending = set[str](), [name]
    while pending:
        needs = {each.text for each in jobs[pending.pop()].at("needs").items}
        pending += (needs - found) & jobs.keys()
        found |= needs
    return found


def _lost_cases(file: ConfigFile, name: str, old: Node, new: Node) -> Iterator[Flag]:
    before, after = (job.at("strategy", "matrix") for job in (old, new))
    kept = {each.value for each in settings_in(after) if each.keys[:1] != ("exclude",)}
    for key, axis in before.entries.items():
        values = [each.text for each in axis.items if each.text]
        stay = [each.text for each in after.at(key).items]
        if not stay or not set(stay) < set(values):
            continue
        lost = [
            each for each in values if each not in kept and _is_missed(each, stay, file.new.text)
        ]
        if lost:
            sentence = "takes {} out of the matrix of {}"
            yield file.flag({}, after.at(key).line, sentence, ", ".join(lost), name)


def _is_missed(value: str, stay: list[str], workflow: str) -> bool:
    """Old versions are retired all the time. The newest one, or a whole system, is not."""
    word = re.match(r"[A-Za-z]*", value)
    if word and word[0]:
        return not re.search(rf"(?m)^[^#\n]*\b{word[0]}(?![a-z])", workflow)
    return all([] < _version(other) < _version(value) for other in stay)


def _version(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", text)]

"""A setting or an option is less strict than it was, and the change makes up for it nowhere."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from qa_gate.flags.flag import Flag
from qa_gate.flags.tables import fits, pattern, table
from qa_gate.flags.weakens_check.expected import is_cosmetic, words_in
from qa_gate.flags.weakens_check.files import ConfigFile, Configs, Version
from qa_gate.flags.weakens_check.formats import Setting, settings_in
from qa_gate.flags.weakens_check.programs import check_named
from qa_gate.flags.weakens_check.runs import Runs
from qa_gate.flags.weakens_check.settings import (
    Loosening,
    Tool,
    covers,
    is_option,
    known,
    loosenings,
    options_in,
    plain_key,
    stem,
    strictness,
    with_options,
)
from qa_gate.source.kinds import Kind

_NAMED = 3
"""So many entries of a list are quoted."""
_KEYS_SHOWN = 2
_READERS_OF_CODE = ("lint", "types", "scan")
_SMALL_PART = 2
"""A new block with no more settings than this only adjusts what is around it."""
_MANY_EXCEPTIONS = 5
"""A linter's config that has so many already gains more as a matter of upkeep."""


@dataclass
class _Group:
    """One tool's settings in one file, or the options of one of its runs."""

    file: ConfigFile
    tool: Tool
    old: list[Setting] = field(default_factory=list)
    new: list[Setting] = field(default_factory=list)
    line: int = 0
    """Of the run, at head."""
    is_compared: bool = True
    """If not, it only shows where settings came from or went to."""

    def __post_init__(self) -> None:
        self.looser = list(loosenings(self.tool, self.old, self.new))
        self.stricter = list(loosenings(self.tool, self.new, self.old))


def loosened_settings(configs: Configs, runs: Runs) -> Iterator[Flag]:
    groups = [*(each for file in configs.files for each in _groups(file)), *_options(runs)]
    stricter: dict[int, list[Loosening]] = defaultdict(list)
    for group in groups:
        for each in group.stricter:
            stricter[id(each.rule)].append(each)
    for group in groups:
        if group.looser and group.is_compared and not _comes_or_goes(group, groups, configs, runs):
            for found in group.looser:
                left = _not_made_up_for(found, group, stricter[id(found.rule)], configs)
                if left and not (found.rule.get("kind") == "weakens-test" and runs.splits_tests):
                    yield _flag(left, group)


def checks_more(configs: Configs) -> bool:
    """Whether the change brings in a linter or a type checker, or makes one stricter."""
    groups = (group for file in configs.files for group in _groups(file))
    own = (group for group in groups if group.tool.role in _READERS_OF_CODE)
    is_stricter = any(
        (not group.old and not group.looser) or any(each.old for each in group.stricter)
        for group in own
    )
    return is_stricter or any(run.check.role in _READERS_OF_CODE for run in Runs(configs).fresh)


def _groups(file: ConfigFile) -> Iterator[_Group]:
    old, new = _by_tool(file.old), _by_tool(file.new)
    for tool in old | new:
        yield _Group(file, tool, old.get(tool, []), new.get(tool, []))


def _by_tool(version: Version) -> dict[Tool, list[Setting]]:
    role = version.row.get("role", "other")
    name = version.row.get("tool") or posixpath.basename(version.path).lstrip(".").split(".")[0]
    found: dict[Tool, list[Setting]] = defaultdict(list)
    sections = table("weakens_check/files")["section"]
    sections = {"build": sections, "test": sections[:1]}.get(role, [])
    for setting in settings_in(version.tree):
        tool, keys = Tool(role, name), ".".join(setting.keys)[:1000]
        if version.path.endswith("pom.xml"):  # the project's own name tells of no tool
            keys = ".".join(setting.keys[2:])[:1000]
        if role == "hooks" and setting.keys[1:2] == ("hooks",):
            checks = check_named("".join(setting.keys[2:3]), ())
            tool = Tool(checks[0].role, checks[0].tool) if checks else Tool("other", name)
        if keys and not pattern(table("weakens_check/files")["unread"]).search(keys):
            for section in sections:
                if named := pattern(section["keys"]).search(keys):
                    tool = Tool(section["role"], named[0].lower())
                    break
            found[tool].append(setting)
    return {tool: list(with_options(settings)) for tool, settings in found.items()}


def _options(runs: Runs) -> Iterator[_Group]:
    for file, old, new in runs.edited:
        sides: list[list[Setting]] = [[], []]
        for settings, run in zip(sides, (old, new), strict=True):
            if run:
                settings += options_in(run.check.arguments, run.line)
                own = [
                    each
                    for each in run.context.variables
                    if fits(known()["variables"], each.keys[-1])
                ]
                settings += with_options(own)
        if run := new or old:
            tool = Tool(run.check.role, run.check.tool)
            yield _Group(file, tool, sides[0], sides[1], run.line, runs.is_same_run(old, new))


def _comes_or_goes(group: _Group, groups: Sequence[_Group], configs: Configs, runs: Runs) -> bool:
    """Whether the tool or its file is new or retired, so that there is nothing to compare."""
    if group.line or (group.old and group.new):
        return False
    role, file = group.tool.role, group.file
    if role in ("other", "build", "ci"):
        return file.is_new or file.is_deleted
    peers = [
        each for each in groups if each is not group and each.tool.role == role and not each.line
    ]
    if not group.new:
        is_replaced = any(each.new != each.old and each.new for each in peers) or runs.starts(role)
        return is_replaced or configs.goes_with_its_folder(file)
    is_replacing = any(len(each.new) < len(each.old) for each in peers) or runs.starts(role)
    is_mostly_lax = sum(len(each.new) for each in group.looser) * 2 >= len(group.new)
    is_of_new_code = configs.brings(posixpath.dirname(file.path))
    return is_replacing or is_of_new_code or not is_mostly_lax


def _not_made_up_for(
    found: Loosening, group: _Group, stricter: list[Loosening], configs: Configs
) -> Loosening | None:
    """`stricter` is what the change tightens under the same rule, each read from head to base."""
    if found.old and found.new and not found.is_list:
        return None if _is_about_layout(found, group) else found
    if _is_expected(found, group, configs) or _was_written(found, group.file):
        return None
    if found.old and _is_implied(found, group):
        return None
    if found.is_list:
        return _entries_left(found, group, stricter, configs)
    name, rank = plain_key(found.setting.keys[-1:]), strictness(found.rule, found.setting) or 0
    for other in stricter:
        if bool(other.old) == bool(found.old) and bool(other.new) == bool(found.new):
            is_number = found.rule["way"] in ("floor", "ceiling")
            if is_number or plain_key(other.setting.keys[-1:]) == name:
                theirs = strictness(other.rule, other.setting) or 0
                if theirs >= rank if found.old else theirs <= rank:
                    return None
    return found


def _was_written(found: Loosening, file: ConfigFile) -> bool:
    """Whether an option that seems new stood on a line of its own, which is only indented anew."""
    if not found.new or not is_option(found.setting):
        return False
    old, new = ([line.strip() for line in side.text.split("\n")] for side in (file.old, file.new))
    own = (f"{each.keys[0]} {each.value}".strip() for each in found.new)
    return all(old.count(option) >= new.count(option) > 0 for option in own)


def _is_expected(found: Loosening, group: _Group, configs: Configs) -> bool:
    if found.rule.get("kind") == "removes-guard":
        file = group.file.file
        is_code = file.kind is Kind.CODE and bool(file.language.grammar)  # its statements tell
        return is_code or (bool(found.new) and _is_in_a_new_part(found.setting, group))
    if group.tool.role not in _READERS_OF_CODE:
        return group.tool.role == "format" and found.is_list
    # Who turns new rules on often leaves some of them out, or drops those that they take in.
    if any(each.old and not each.new for each in group.stricter):
        return True
    if _is_about_layout(found, group) or (not found.old and configs.around.upgrades_a_linter):
        return True
    if not found.old and _exceptions(found, group) >= _MANY_EXCEPTIONS:
        return True
    if found.old and found.new:
        return False
    # The same rule may have been switched in the code itself, or be so from now on.
    comments = configs.around.in_comments
    names = (each.value if found.is_list else each.keys[-1] for each in found.old or found.new)
    return all(words_in(name) & (comments.gained if found.old else comments.lost) for name in names)


def _exceptions(found: Loosening, group: _Group) -> int:
    """How many of its sort the tool had before."""
    earlier = loosenings(group.tool, [], group.old)
    return sum(len(each.new) for each in earlier if each.rule is found.rule)


def _is_about_layout(found: Loosening, group: _Group) -> bool:
    is_rule = group.tool.role == "lint" and found.rule["way"] not in ("floor", "ceiling")
    return is_rule and any(map(is_cosmetic, found.setting.keys[-2:]))


def _is_in_a_new_part(setting: Setting, group: _Group) -> bool:
    """Such as a new service, which has never had the protection."""
    old = {each.keys[:end] for each in group.old for end in range(len(each.keys))}
    parts = (setting.keys[:end] for end in range(1, len(setting.keys)))
    part = next((each for each in parts if each not in old), None)
    return (
        bool(part) and sum(each.keys[: len(part or ())] == part for each in group.new) > _SMALL_PART
    )


def _is_implied(found: Loosening, group: _Group) -> bool:
    """Whether what is no longer set may now come from a preset."""
    presets = [
        {each.value for each in side if fits(known()["presets"], plain_key(each.keys[-1:]))}
        for side in (group.old, group.new)
    ]
    is_strict = any(
        each.keys[-1:] == ("strict",) and each.value.lower() == "true" for each in group.new
    )
    is_part = fits(known()["parts_of_strict"], plain_key(found.setting.keys[-1:]))
    is_preset = fits(known()["presets"], plain_key(found.setting.keys[-1:]))
    # A rule with options is often written only to adjust the one that a preset turns on.
    keys = found.setting.keys
    had_options = any(each.keys[:-1] == keys for each in group.old)
    may_bring_it = presets[1] if had_options else presets[1] - presets[0]
    return (bool(may_bring_it) and not is_preset) or (is_strict and is_part)


def _entries_left(
    found: Loosening, group: _Group, stricter: list[Loosening], configs: Configs
) -> Loosening | None:
    moved = {each.value for other in stricter for each in (other.new if found.new else other.old)}
    kept = set(moved)
    if not found.new:  # one that the file holds as often as before has only changed its key
        before, after = (Counter(each.value for each in side) for side in (group.old, group.new))
        kept |= {value for value, count in before.items() if after[value] >= count}
    is_new_or_gone = configs.brings if found.new else configs.loses

    def is_left(setting: Setting) -> bool:
        is_moved = setting.value in kept or any(covers(each, setting.value) for each in moved)
        return (
            not is_moved
            and not is_cosmetic(setting.value)
            and not is_new_or_gone(stem(setting.value))
            and not is_new_or_gone(stem(setting.keys[-1]))
        )

    left = replace(
        found, old=tuple(filter(is_left, found.old)), new=tuple(filter(is_left, found.new))
    )
    return left if left.old or left.new else None


def _flag(found: Loosening, group: _Group) -> Flag:
    file, setting, way = group.file, found.setting, found.rule["way"]
    line = setting.line if found.new else group.line or file.place_of(setting.line)
    key = _shown(setting.keys)
    verb = "now" if found.new else "no longer"
    if found.old and found.new:
        change = {"floor": "lowers", "ceiling": "raises", "includes": "narrows"}.get(way, "changes")
        values = (found.old[0].value or "true", setting.value or "true")
        return file.flag(found.rule, line, change + " {} from {} to {}", key, *values)
    if is_option(setting) and (found.new or not found.is_list):
        is_switch = way in ("on", "off") and not fits(known()["false"], setting.value)
        option = key if is_switch else f"{key} {setting.value}"
        if group.tool.role in ("other", "ci"):
            return file.flag(found.rule, line, verb + " passes {}", option)
        return file.flag(found.rule, line, verb + " passes {} to {}", option, group.tool.name)
    if not found.is_list or (way == "includes" and found.new and setting.value[0] not in "!-"):
        return file.flag(found.rule, line, verb + " sets {} to {}", key, setting.value)
    entries = [each.value for each in found.new or found.old]
    listed = ", ".join(["{}"] * len(entries[:_NAMED]))
    if len(entries) > _NAMED:
        listed += f" and {len(entries) - _NAMED} more"
    sentence = f"adds {listed} to {{}}" if found.new else f"takes {listed} out of {{}}"
    return file.flag(found.rule, line, sentence, *entries[:_NAMED], key)


def _shown(keys: Sequence[str]) -> str:
    """The last keys, which tell it from its like."""
    wrappers = table("weakens_check/files")["wrappers"]
    return ".".join([key for key in keys if not fits(wrappers, key)][-_KEYS_SHOWN:])

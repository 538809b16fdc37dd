"""Which flags the config turns off."""

from collections.abc import Callable

from qa_gate.change.analysed import AnalysedChange
from qa_gate.config.flags import FlagSettings
from qa_gate.flags.flag import Flag
from qa_gate.source.kinds import path_matcher


def flag_filter(settings: FlagSettings, change: AnalysedChange) -> Callable[[Flag], bool]:
    """Tells whether a flag is wanted. Moving a file into an ignored folder hides nothing."""

    def is_wanted(flag: Flag) -> bool:
        if flag.kind in settings.ignore:
            return False
        if not (patterns := settings.ignored_paths(flag.kind)):
            return True
        old_paths = (file.file.old_path for file in change.files if file.path == flag.path)
        return not all(map(path_matcher(patterns), {flag.path, *old_paths}))

    return is_wanted

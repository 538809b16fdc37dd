"""Regular expressions that are compiled when first used.

A run needs under half of ours, and compiling them all would take a tenth of its time.
"""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Kept as an attribute, so that later uses cost what a compiled pattern's do.
        vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return vars(self)[name]

    def __reduce__(self) -> tuple[object, ...]:
        return _Lazy, (self.pattern, self._flags)


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    return cast("re.Pattern[AnyStr]", _Lazy(source, flags))

"""Signatures, such as `Ana Lis <ana@example.com>`, and what `.mailmap` makes of them."""

from collections.abc import Iterable

from qa_gate.git.objects import Objects

_DELIMITERS = str.maketrans("", "", "<>\n\0")


def signature_of(name: str, address: str) -> str:
    return f"{name.translate(_DELIMITERS).strip()} <{address.translate(_DELIMITERS).strip()}>"


def split_signature(signature: str) -> tuple[str, str]:
    """The name and the address."""
    name, _, address = signature.partition("<")
    return name.strip(), address.removesuffix(">")


class Mailmap:
    def __init__(self, objects: Objects, blob: str) -> None:
        """`blob` is the hash of the file, or empty if there is none."""
        self._objects, self._blob = objects, blob
        self._proper: dict[str, str] = {}

    def apply(self, signatures: Iterable[str]) -> dict[str, str]:
        """The proper form of each, with one call of git for all that are new."""
        wanted = list(signatures)
        if self._blob and (new := [each for each in wanted if each and each not in self._proper]):
            command = ("-c", f"mailmap.blob={self._blob}", "check-mailmap", "--stdin")
            lines = "".join(f"{each}\n" for each in new).encode(errors="replace")
            answers = self._objects.run(*command, stdin=lines).decode(errors="replace")
            # git takes a byte order mark for a part of the file's first name.
            proper = answers.replace("\ufeff", "").split("\n")[:-1]
            self._proper.update(zip(new, proper, strict=True))
        return {each: self._proper.get(each, each) for each in wanted}

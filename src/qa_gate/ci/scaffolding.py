"""Write a repository's config and workflow from the templates."""

import json
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from qa_gate.ci.gitlab_pipeline import JOB_PATH, read_pipeline
from qa_gate.config import CONFIG_PATHS
from qa_gate.errors import InputError
from qa_gate.files import shipped_template, write_atomically
from qa_gate.git.repository import Repository

PLACEHOLDER = f"OWNER/qa-gate@{'0' * 40}"
_WORKFLOWS = {
    "github": {".github/workflows/qa-gate.yml": "github-workflow.yml"},
    "gitlab": {JOB_PATH: "gitlab-ci.yml"},
    "none": {},
}
_FORKS = {".github/workflows/qa-gate-forks.yml": "github-forks.yml"}
_REPORT = {".github/workflows/qa-gate-report.yml": "github-report.yml"}


@dataclass(frozen=True)
class Initialised:
    written: tuple[str, ...]
    kept: tuple[str, ...]
    ci: str
    needs_address: bool
    """Whether a workflow still has the placeholder in it."""
    advice: tuple[str, ...] = ()
    """What the project's own pipeline needs, if the job is to run."""

    def __str__(self) -> str:
        """What was done, and what is left to do."""
        lines = [f"Wrote {path}" for path in self.written]
        lines += [f"Kept {path}, which was already there" for path in self.kept]
        if self.needs_address:
            lines.append(
                f"In the workflow, replace {PLACEHOLDER}\n"
                "with qa-gate's repository and commit, which `git rev-parse HEAD` prints there.\n"
                "`qa-gate init --action OWNER/REPOSITORY@COMMIT` does that for you."
            )
        lines += self.advice
        if self.written:
            lines.append(
                "Then commit these files." if self.needs_address else "Commit these files."
            )
        return "\n".join(lines)


def init(
    folder: Path,
    ci: str | None = None,
    forks: bool = False,
    action: str | None = None,
    report: bool = False,
) -> Initialised:
    """In files that exist, only the placeholder is replaced."""
    repository = Repository(folder)
    root = repository.root
    if not repository.has_work_tree:
        raise InputError("This is a bare repository. Run `qa-gate init` in a clone with files.")
    on_gitlab = (root / ".gitlab-ci.yml").exists() and not (root / ".github/workflows").exists()
    ci = ci or ("gitlab" if on_gitlab else "github")
    if (forks or report) and ci != "github":
        option = "--forks" if forks else "--report"
        raise InputError(f"{option} is for GitHub. Drop it, or add --ci github.")
    if action and not re.fullmatch(r"[\w.-]+/[\w.-]+@[\w./-]+", action):
        raise InputError(f"--action takes OWNER/REPOSITORY@COMMIT, not {action!r}.")
    action = action or _installed_from() or PLACEHOLDER
    branch = repository.default_branch() or repository.current_branch() or "main"
    templates = {CONFIG_PATHS[0]: "config.yml", ".qa-gate/config.schema.json": "config.schema.json"}
    templates |= _WORKFLOWS[ci] | (_FORKS if forks else {}) | (_REPORT if report else {})
    pipeline = read_pipeline(root) if ci == "gitlab" else None
    written, kept = [], []
    for path, name in templates.items():
        spellings = _spellings(path)
        if present := [p for p in spellings if (root / p).exists() or (root / p).is_symlink()]:
            kept += present[:1]
            continue
        text = shipped_template(name)
        text = text.replace(PLACEHOLDER, action).replace('["main"]', json.dumps([branch]))
        text = pipeline.fitted(text) if pipeline and path == JOB_PATH else text
        write_atomically(root / path, text.encode(), overwrite=False)
        written.append(path)
    unaddressed = _with_placeholder(root)
    if action != PLACEHOLDER:
        for path, content in unaddressed.items():
            addressed = content.replace(PLACEHOLDER.encode(), action.encode())
            write_atomically(root / path, addressed, overwrite=True)
        written += unaddressed
        kept = [path for path in kept if path not in unaddressed]
    needs_address = action == PLACEHOLDER and bool(unaddressed)
    advice = tuple(pipeline.advice()) if pipeline else ()
    return Initialised(tuple(written), tuple(kept), ci, needs_address, advice)


def _with_placeholder(root: Path) -> dict[str, bytes]:
    """Also the workflows that an earlier run wrote, with other options."""
    ours = _WORKFLOWS["github"] | _WORKFLOWS["gitlab"] | _FORKS | _REPORT
    paths = [each for path in ours for each in _spellings(path) if (root / each).is_file()]
    contents = {path: (root / path).read_bytes() for path in paths}
    return {path: content for path, content in contents.items() if PLACEHOLDER.encode() in content}


def _spellings(path: str) -> tuple[str, str]:
    return path, path.replace(".yml", ".yaml")


def _installed_from() -> str | None:
    """The repository and commit on GitHub from which pip installed us, if it did."""
    source = json.loads(metadata.distribution("qa-gate").read_text("direct_url.json") or "{}")
    found = re.search(r"[/@]github\.com/([\w.-]+/[\w.-]+?)(\.git)?/?$", source.get("url", ""))
    return (
        f"{found[1]}@{source['vcs_info']['commit_id']}" if found and "vcs_info" in source else None
    )

"""Tell from the environment which CI is running us."""

from collections.abc import Mapping

from qa_gate.hosts.host import Host
from qa_gate.hosts.runner import on_runner


def detect_host(environment: Mapping[str, str]) -> Host | None:
    # Imported late, so that a local run does not load the HTTP library.
    if on_runner(environment):
        from qa_gate.hosts.github import GitHub

        return GitHub(environment)
    if environment.get("GITLAB_CI") == "true":
        from qa_gate.hosts.gitlab import GitLab

        return GitLab(environment)
    return None


def in_ci(environment: Mapping[str, str]) -> bool:
    names = ("CI", "JENKINS_URL", "TEAMCITY_VERSION", "TF_BUILD")
    return any(environment.get(name, "").lower() not in ("", "0", "false") for name in names)

"""Reach a clone's host from outside a job. The remote never says where a token may go."""

from collections.abc import Mapping
from urllib.parse import quote

from qa_gate.errors import InputError
from qa_gate.git.repository import Repository
from qa_gate.hosts.github import GitHub
from qa_gate.hosts.gitlab import GitLab
from qa_gate.hosts.host import Host
from qa_gate.links import server_and_name


def host_of(repository: Repository, environment: Mapping[str, str]) -> Host:
    server = name = ""
    for remote in ("origin", "upstream"):
        if any(found := server_and_name(repository.remote_url(remote))):
            server, name = found
    if server == "gitlab.com" or environment.get("CI_API_V4_URL"):
        settings = {"CI_API_V4_URL": "https://gitlab.com/api/v4"}
        settings |= {"CI_PROJECT_ID": quote(name, safe="")}
        return GitLab({**settings, "CI_PROJECT_URL": f"https://{server}/{name}", **environment})
    settings = {"GITHUB_REPOSITORY": name, "GITHUB_SERVER_URL": f"https://{server}"}
    if server == "github.com":
        settings["GITHUB_API_URL"] = "https://api.github.com"
    settings |= environment
    if not settings.get("GITHUB_API_URL") or not settings["GITHUB_REPOSITORY"]:
        raise InputError(
            "No remote of this clone is on github.com or gitlab.com. For GitHub Enterprise, set "
            "GITHUB_API_URL (such as https://HOST/api/v3) and GITHUB_REPOSITORY (OWNER/NAME). "
            "For your own GitLab, set CI_API_V4_URL (such as https://HOST/api/v4)."
        )
    return GitHub(settings)

"""Publish the verdict as a commit status: one required check, which each event overwrites."""

from collections.abc import Iterator
from contextlib import contextmanager

from qa_gate.errors import ForestsMissingError
from qa_gate.gate.verdict import Verdict
from qa_gate.hosts.host import Event, Host, HostError, Status
from qa_gate.report.gate.words import status_line


class CommitStatus:
    def __init__(self, host: Host, name: str, event: Event) -> None:
        self._host, self._name, self._event = host, name, event
        self.warnings: list[str] = []

    @contextmanager
    def while_checking(self) -> Iterator[None]:
        """An earlier success must not stand during a run, or after one that crashed."""
        self._post("pending", "Checking")
        try:
            yield
        except ForestsMissingError:
            # The job goes on once they are installed.
            raise
        except BaseException:
            self._post("error", "qa-gate could not finish; see its log")
            raise

    def conclude(self, verdict: Verdict) -> bool:
        """Whether the status now carries the verdict."""
        self.warnings.clear()
        failed = verdict.problems or verdict.status == "failed"
        return self._post("failure" if failed else "success", status_line(verdict))

    def _post(self, state: Status, text: str) -> bool:
        try:
            if not self._host.token:
                raise HostError("there is no token", 401)
            if state in ("pending", "success") and (others := self._others_with_this_head()):
                self.warnings.append(
                    f"No status was posted: it would also count for pull request {others[0]}, "
                    "which ends at the same commit. Push a commit to either, or close one."
                )
                return False
            self._host.set_status(self._event.head, self._name, state, text)
        except HostError as error:
            advice = self._host.status_advice if error.refused else "Run the job again to post it."
            self.warnings.append(f"The status was not posted: {error}. {advice}")
            return False
        return True

    def _others_with_this_head(self) -> list[int]:
        """A pull request to a branch of the author's choice must not pass one to the default."""
        event = self._event
        if event.base_branch == event.default_branch:
            return []
        return [
            each for each in self._host.sharing_status(event.head) if each != event.pull_request
        ]

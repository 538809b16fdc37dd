"""Find what a GitHub pull request was aimed at when it was reviewed. No review records that."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, cached_property
from typing import Any

_CHANGES_QUERY = """
query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      timelineItems(last: 100, itemTypes: [
        BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, BASE_REF_FORCE_PUSHED_EVENT
      ]) {
        nodes {
          ... on BaseRefChangedEvent { createdAt previousRefName }
          ... on AutomaticBaseChangeSucceededEvent { createdAt oldBase }
          ... on BaseRefForcePushedEvent { createdAt beforeCommit { oid } }
        }
      }
    }
  }
}
"""
_PARENTS_QUERY = """
query($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $branch) { target { oid } }
    pullRequests(headRefName: $branch, last: 5) {
      nodes {
        isCrossRepository
        headRefOid
        timelineItems(last: 20, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
          nodes { ... on HeadRefForcePushedEvent { createdAt beforeCommit { oid } } }
        }
      }
    }
  }
}
"""
_RETARGETED, _PARENT_MERGED = "base_ref_changed", "automatic_base_change_succeeded"
_FORCE_PUSHED = "base_ref_force_pushed"


class OldBases:
    def __init__(self, ask: Callable[..., Any], pull: Any, events: Sequence[Any]) -> None:
        """`ask` answers a GraphQL query about the repository. `events` are REST's."""
        self._ask, self._pull = ask, pull
        kinds = (_RETARGETED, _PARENT_MERGED, _FORCE_PUSHED)
        self._events = [event for event in events if event["event"] in kinds]
        self._branch = cache(lambda name: ask(_PARENTS_QUERY, branch=name))

    def at(self, time: datetime) -> tuple[str, ...] | None:
        """As `Review.old_base` has it."""
        later = [e["event"] for e in self._events if _is_after(e["created_at"], time)]
        if not later:
            return None
        tips: list[str] = []
        for change in (each for each in self._changes if _is_after(each["createdAt"], time)):
            if name := change.get("previousRefName") or change.get("oldBase"):
                if name == self._pull["base"]["ref"]:
                    return tuple(tips) or None
                # Without a pull request of its own, a branch keeps no trace of where it has been.
                own = self._tips_of(name, time)
                tips = [*tips, *own] if own else []
                break
            tips += _before(change)
        # A parent that was merged has passed a gate of its own.
        return None if not tips and set(later) == {_PARENT_MERGED} else tuple(tips)

    @cached_property
    def _changes(self) -> list[Any]:
        pull = self._ask(_CHANGES_QUERY, number=self._pull["number"])["pullRequest"]
        return list(filter(None, pull["timelineItems"]["nodes"]))

    def _tips_of(self, name: str, since: datetime) -> list[str]:
        """Each commit that a branch is known to have stood at."""
        answer = self._branch(name)
        pulls = filter(None, answer.get("pullRequests", {}).get("nodes", ()))
        tips = []
        for pull in (each for each in pulls if not each["isCrossRepository"]):
            tips.append(pull["headRefOid"])
            for push in filter(None, pull["timelineItems"]["nodes"]):
                if _is_after(push["createdAt"], since):
                    tips += _before(push)
        if tips and answer["ref"]:
            tips.append(answer["ref"]["target"]["oid"])
        return tips


def _before(force_push: Any) -> list[str]:
    return [force_push["beforeCommit"]["oid"]] if force_push.get("beforeCommit") else []


def _is_after(written: str, time: datetime) -> bool:
    return datetime.fromisoformat(written) >= time

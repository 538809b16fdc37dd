"""Read a GitHub pull request's reviews and threads.

REST has what was said. Only GraphQL knows who resolved, edited or deleted it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from qa_gate.hosts.github_bases import OldBases
from qa_gate.hosts.host import HostError
from qa_gate.hosts.http import Api
from qa_gate.inspection.records.record import BOT_SUFFIX, is_bot
from qa_gate.inspection.reviews.conversation import (
    Account,
    Conversation,
    Remark,
    Review,
    ReviewState,
    Thread,
    bare_name,
)
from qa_gate.inspection.reviews.summaries import tenor_of

THREADS_QUERY = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isOutdated
          isResolved
          resolvedBy { login }
          comments(first: 100) { nodes { id author { login } editor { login } } }
        }
      }
      timelineItems(last: 100, itemTypes: [COMMENT_DELETED_EVENT]) {
        nodes {
          ... on CommentDeletedEvent { createdAt actor { login } deletedCommentAuthor { login } }
        }
      }
    }
  }
}
"""
_EDITORS_QUERY = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id author { login } editor { login } }
      }
    }
  }
}
"""
_ASSOCIATIONS_WITH_A_ROLE = ("OWNER", "MEMBER", "COLLABORATOR")
# On a public repository, `read` is what everyone has.
_PUBLIC_ROLES = ("read", "none", "")
_STATES: dict[str, ReviewState] = {
    "APPROVED": "approves",
    "CHANGES_REQUESTED": "requests changes",
}
_BOTS_TIME = timedelta(hours=1)
"""A bot answers in minutes or never, so an approval this long after asking it ends the wait."""
_DELETED = "A reviewer's comment, which the author deleted"


class GitHubReviews:
    def __init__(self, api: Api, name: str, graphql: Callable[..., Any]) -> None:
        self._api, self._name, self._graphql = api, name, graphql
        self._repo = f"/repos/{name}"
        self._roles: dict[str, bool] = {}

    def conversation(self, pull: Any, with_threads: bool) -> Conversation:
        """Without threads, it is not known either who edited a summary, or what it was based on."""
        path, author = f"{self._repo}/pulls/{pull['number']}", login(pull["user"]) or ""
        listed = [each for each in self._api.pages(f"{path}/reviews") if each["state"] != "PENDING"]
        if not listed:
            return Conversation(author, (), ())
        events = list(self._api.pages(f"{self._repo}/issues/{pull['number']}/events"))
        reviews = {each["id"]: self._review(each, pull, events) for each in listed}
        comments = [
            comment
            for comment in self._api.pages(f"{path}/comments")
            if comment["pull_request_review_id"] in reviews
        ]
        for comment in comments:
            if not comment.get("in_reply_to_id"):
                review = reviews[number := comment["pull_request_review_id"]]
                reviews[number] = replace(review, paths=review.paths | {comment["path"]})
        threads = tuple(self._threads(pull, reviews, comments)) if with_threads else ()
        # Each reply in a thread leaves an empty review, stamped with the head of its time.
        real = {number: each for number, each in reviews.items() if not _is_empty(each)}
        if with_threads:
            edited, bases = self._edited(pull["number"], listed), OldBases(self._ask, pull, events)
            for number, review in real.items():
                remark = replace(review.remark, genuine=number not in edited)
                real[number] = replace(review, remark=remark, old_base=bases.at(remark.at))
        ordered = tuple(sorted(real.values(), key=lambda review: review.remark.at))
        return Conversation(author, ordered, threads, tuple(_asked_bots(pull, events, ordered)))

    def _review(self, review: Any, pull: Any, events: Sequence[Any]) -> Review:
        account = self._account(review, pull["base"]["repo"]["private"])
        remark = Remark(
            account, datetime.fromisoformat(review["submitted_at"]), review["body"] or ""
        )
        state, withdrawn = review["state"], False
        if state == "DISMISSED":
            state, withdrawn = _dismissal(review, pull, events)
        return Review(
            remark,
            review["commit_id"],
            _STATES.get(state, "comments"),
            review["html_url"],
            withdrawn=withdrawn,
        )

    def _edited(self, number: int, listed: Sequence[Any]) -> set[int]:
        """The reviews whose summaries someone else has edited, as all who can push may."""
        if not any(each["body"] for each in listed):
            return set()
        edited = {
            node["id"]
            for page in self._pages(_EDITORS_QUERY, number, "reviews")
            for node in filter(None, page.get("reviews", {}).get("nodes", ()))
            if node["editor"] not in (None, node["author"])
        }
        return {each["id"] for each in listed if each.get("node_id") in edited}

    def _threads(
        self, pull: Any, reviews: Mapping[int, Review], comments: list[Any]
    ) -> Iterator[Thread]:
        pages = list(self._pages(THREADS_QUERY, pull["number"], "reviewThreads"))
        nodes = [node for page in pages for node in page["reviewThreads"]["nodes"] if node]
        node_of = {each["id"]: node for node in nodes for each in node["comments"]["nodes"]}
        genuine = {
            each["id"]
            for node in nodes
            for each in node["comments"]["nodes"]
            if each["editor"] in (None, each["author"])
        }
        remarks = defaultdict(list)
        roots: dict[int, Any] = {}
        for comment in comments:
            root = comment.get("in_reply_to_id") or comment["id"]
            roots.setdefault(root, comment)
            # Copilot has another name in its comments, so the review says whose a comment is.
            remarks[root].append(
                replace(
                    reviews[comment["pull_request_review_id"]].remark,
                    body=comment["body"],
                    drafted=datetime.fromisoformat(comment["created_at"]),
                    genuine=comment["node_id"] in genuine,
                )
            )
        accounts = (review.remark.by for review in reviews.values())
        bots = {bare_name(account.name) for account in accounts if account and account.bot}
        for root, comment in roots.items():
            node = node_of.get(comment["node_id"], {})
            yield Thread(
                remarks=tuple(remarks[root]),
                url=comment["html_url"],
                commit=comment["original_commit_id"],
                path=comment["path"],
                line=comment.get("original_line"),
                resolved_by=_resolver(node["resolvedBy"], bots) if node.get("isResolved") else None,
                outdated=node.get("isOutdated", False),
            )
        holding = {comment["pull_request_review_id"] for comment in comments}
        not_replies = [r for n, r in reviews.items() if n not in holding or not _is_empty(r)]
        for deletion in filter(None, pages[-1]["timelineItems"]["nodes"]):
            if login(deletion["actor"]) == login(pull["user"]):
                yield from _deleted(deletion, not_replies)

    def _ask(self, query: str, **variables: object) -> Any:
        owner, _, name = self._name.partition("/")
        return self._graphql(query, owner=owner, name=name, **variables)["repository"]

    def _pages(self, query: str, number: int, paged: str) -> Iterator[Any]:
        """The pull request, once for each page of one of its fields."""
        after = None
        while True:
            pull = self._ask(query, number=number, after=after)["pullRequest"]
            yield pull
            if paged not in pull or not pull[paged]["pageInfo"]["hasNextPage"]:
                return
            after = pull[paged]["pageInfo"]["endCursor"]

    def _account(self, review: Any, private: bool) -> Account | None:
        # What a deleted account wrote passes to one called ghost, or to nobody.
        if (name := login(review["user"])) is None or name == "ghost":
            return None
        if review["user"]["type"] == "Bot":
            return Account(name, bot=True)
        known = private or review["author_association"] in _ASSOCIATIONS_WITH_A_ROLE
        return Account(name, has_role=known or self._has_role(name))

    def _has_role(self, name: str) -> bool:
        """A review does not show a role that comes from a private membership of an organisation."""
        if name not in self._roles:
            try:
                answer = self._api.get(f"{self._repo}/collaborators/{name}/permission")
            except HostError as error:
                if error.status not in (403, 404):
                    raise
                answer = {"role_name": ""}
            self._roles[name] = answer["role_name"] not in _PUBLIC_ROLES
        return self._roles[name]


def _is_empty(review: Review) -> bool:
    return review.state == "comments" and not (
        review.remark.body or review.paths or review.withdrawn
    )


def _asked_bots(pull: Any, events: Sequence[Any], reviews: Sequence[Review]) -> Iterator[Account]:
    """Once it starts, Copilot is no longer among the requested reviewers. The events still tell."""
    asked = {user["login"]: user for user in pull.get("requested_reviewers") or ()}
    latest = {
        event["requested_reviewer"]["login"]: event
        for event in events
        if event.get("requested_reviewer")
    }
    for name, event in latest.items():
        at = datetime.fromisoformat(event["created_at"])
        settled = any(
            (bare_name(each.remark.by.name) == bare_name(name) and each.remark.at >= at)
            or (each.approves and each.remark.by.has_role and each.remark.at > at + _BOTS_TIME)
            for each in reviews
            if each.remark.by
        )
        if event["event"] == "review_requested" and not settled:
            asked[name] = event["requested_reviewer"]
    return (Account(name, bot=True) for name, user in asked.items() if user["type"] == "Bot")


def _dismissal(review: Any, pull: Any, events: Sequence[Any]) -> tuple[str, bool]:
    """The state that a dismissed review had, and whether the dismissal takes it back."""
    for event in events:
        dismissed = event.get("dismissed_review")
        if dismissed and dismissed["review_id"] == review["id"]:
            state, actor = dismissed["state"].upper(), login(event["actor"])
            # A push leaves a review true of its own commit.
            if dismissed.get("dismissal_commit_id"):
                return state, False
            if state != "CHANGES_REQUESTED" or actor == login(review["user"]):
                return state, True
            # Only those who can push may dismiss, but an author can set a bot to do it.
            return state, actor not in (None, login(pull["user"])) and not is_bot(actor or "")
    return "COMMENTED", True


def _resolver(user: Any, bots: Collection[str]) -> Account:
    """Beside the author, only those who can push may resolve.

    An app is given as a user, with or without its suffix, or as nobody.
    """
    name = login(user) or BOT_SUFFIX
    bot = is_bot(name) or bare_name(name) in (*bots, bare_name("Copilot"))
    return Account(name, bot=bot, has_role=True)


def _deleted(deletion: Any, reviews: Sequence[Review]) -> Iterator[Thread]:
    """GitHub does not say whether it opened a thread. A review that is left empty shows that."""
    at = datetime.fromisoformat(deletion["createdAt"])
    name = bare_name(login(deletion["deletedCommentAuthor"]) or "")
    earlier = [
        each
        for each in reviews
        if each.remark.by and bare_name(each.remark.by.name) == name and each.remark.at < at
    ]
    emptied = list(filter(_is_empty, earlier))
    for review in (emptied or list(filter(_may_have_held_a_thread, earlier)))[-1:]:
        remark = replace(review.remark, at=at, body=_DELETED)
        yield Thread((remark,), review.url, review.commit, doubtful=not emptied)


def _may_have_held_a_thread(review: Review) -> bool:
    """Authors tidy away bots' notices, and a bot's summary says if it had no comments."""
    by = review.remark.by
    return not (by and by.bot) or tenor_of(review.remark, by.name) != "clean"


def login(user: Any) -> str | None:
    """None for a deleted account."""
    return str(user["login"]) if user else None

"""The flags that a pull request's reviewers have accepted."""

from collections.abc import Collection, Iterator

from qa_gate.flags.accepting import Acceptance, acceptances_in
from qa_gate.inspection.records.record import is_bot
from qa_gate.inspection.reviews.conversation import Conversation, Roster
from qa_gate.inspection.reviews.wording import shown


def reviewers_acceptances(
    conversation: Conversation, bots: Collection[str]
) -> Iterator[Acceptance]:
    """Earliest first. Only people's count: the author can talk a bot into saying anything."""
    roster = Roster(conversation.author, bots)
    remarks = [review.remark for review in conversation.reviews]
    remarks += [remark for thread in conversation.threads for remark in thread.remarks]
    withdrawn = {
        (each.remark.by, each.remark.at) for each in conversation.reviews if each.withdrawn
    }
    for remark in sorted(remarks, key=lambda each: each.at):
        name = roster.name_of(remark.by)
        if name and not is_bot(name) and remark.genuine and (remark.by, remark.at) not in withdrawn:
            yield from acceptances_in(shown(remark.body), name)

"""Every finding is fixed, or accepted with a reason, and no objection stands."""

from qa_gate.gate.evidence import Evidence
from qa_gate.gate.rules.rule import Quote, Rule, some
from qa_gate.inspection.records.record import Defect
from qa_gate.text import counted

REQUEST_STANDS = (
    "The request for changes by {names} stands until they approve, or a maintainer other than the "
    "author dismisses it."
)
_MAY_OBJECT = "What {names} wrote may be an objection. Ask for their approval."
_IN_THE_RECORD = (
    "In the record, give each the commit that fixes it as `fixed_in`, or the reason to merge it "
    "anyway as `accepted`."
)
_IN_THE_THREAD = (
    "Push the fixes and ask for an approval. Or a reviewer can reply `fixed`, `not a defect` or "
    "`accepted: REASON`."
)


class Settled(Rule):
    name = "findings"
    title = "Findings"

    @property
    def is_on(self) -> bool:
        evidence = self.case.evidence
        if self.case.advisory or evidence is None:
            return False
        return bool(evidence.accepted) or not self.holds(evidence)

    def holds(self, evidence: Evidence) -> bool:
        return not evidence.open and not (evidence.reviewed and evidence.reviewed.objections)

    def explain(self, evidence: Evidence, quote: Quote) -> str:
        if self.holds(evidence):
            accepted = [f"{_title(defect)}: {defect.accepted}" for defect in evidence.accepted]
            return f"None is open. Accepted without a fix: {some(accepted, quote)}."
        sentences, reviewed = [], evidence.reviewed
        if evidence.open:
            sentences.append(
                f"{counted(len(evidence.open), 'finding is', 'findings are')} still open: "
                f"{some(list(map(_title, evidence.open)), quote)}."
            )
            sentences.append(_IN_THE_THREAD if reviewed else _IN_THE_RECORD)
        if reviewed:
            objectors = dict.fromkeys(each.finder for each in reviewed.objections)
            others = [name for name in objectors if name not in reviewed.requesting]
            for text, names in ((REQUEST_STANDS, reviewed.requesting), (_MAY_OBJECT, others)):
                if names:
                    sentences.append(text.format(names=some(names, quote)))
        return " ".join(sentences)


def _title(defect: Defect) -> str:
    return defect.title or f"found by {', '.join(defect.found_by)}"

"""How often flags fired on past changes, beside others of their size."""

from qa_gate.change.analyser import open_analyser
from qa_gate.evaluation.backtest.flags import flag_records
from qa_gate.evaluation.backtest.replay import Replay
from qa_gate.flags.edits import FINDERS
from qa_gate.history.project import Project
from qa_gate.report.evaluation.tables import flag_section


def test_a_flagged_change_is_set_beside_unflagged_ones(repo):
    def module(first="    ready()\n", value=1):
        return f"def run():\n{first}    return work({value})\n"

    repo.commit("Start", {"a.py": module(), "b.py": module()})
    repo.commit("Tune a", {"a.py": module("    return None\n")})
    repo.commit("Tune b", {"b.py": module(value=2)})
    tip = repo.commit("Fix a run that did no work", {"a.py": module("    prepare()\n")})
    project = Project.open(repo.path)
    with open_analyser(project, tip) as analyser:
        judged = analyser.history.changes(2)[:2]
        replay = Replay(analyser, flags=tuple(FINDERS))
        cold, warm = (
            flag_records(replay.trials(judged), replay.flags, analyser.history) for _ in range(2)
        )
    assert cold == warm
    table = flag_section(cold).table
    rows = {kind: cells for kind, *cells in table.rows}
    assert rows["disables-code"] == rows["any"] == ["1 (50.0%)", "100%", "0%"]
    assert rows["weakens-test"] == ["0 (0.0%)", "-", "-"]
    assert cold[-1]._asdict() == {
        "kind": "any",
        "fired": 1,
        "share": 0.5,
        "fixed": 1,
        "peers_fixed": 0,
    }

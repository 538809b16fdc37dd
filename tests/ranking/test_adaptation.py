from tests.samples import function, long_history, ranked
from tests.support import Repo


def expected_defects(repo):
    repo.commit("feat: add", {"src/fresh.py": function("fresh", 4)}, days=0)
    ranking = ranked(repo, "--base=HEAD~")
    return ranking["expected_defects"], ranking["adapted"]


def test_history_moves_the_level_as_far_as_it_warrants(tmp_path):
    (young, young_adapted), (old, old_adapted), (rebased, _) = (
        expected_defects(long_history(Repo.create(tmp_path / str(number)), changes, days=days))
        for number, (changes, days) in enumerate([(8, 5), (200, 5), (200, 0)])
    )
    assert (young_adapted, old_adapted) == (False, True)
    # A third of these functions are faulty, far more than in the starting model's repositories.
    assert young < old
    assert 0.15 < old < 0.6
    assert rebased < 3 * old

"""Score fix detection on whole changes of projects that keep changelog entries.

    python benchmarks/changelog_entries.py CLONES

CLONES holds a clone of each repository in `changelog_entries.csv`, in a folder of its name. That
file has ten changes of each, drawn at random from its last 200 that change code. They are
model-labelled from the title and the start of the code's diff, without their entries in view.
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from qa_gate import api


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    clones = parser.parse_args().clones
    rows = pd.read_csv(Path(__file__).with_suffix(".csv"))
    fixes = {
        fix.commit
        for name in rows.repository.unique()
        for fix in api.fixes(api.Project.open(clones / name.partition("/")[2]))
    }
    found = rows.commit.isin(fixes)
    scores = precision_recall_fscore_support(rows.is_fix == 1, found, average="binary")
    print(pd.crosstab(rows.is_fix, found.rename("found")))
    print("precision {:.2f}, recall {:.2f}, F1 {:.2f}".format(*scores))


if __name__ == "__main__":
    main()

"""Check the SUBUNIT rules on 300 texts that they were not written against.

The texts are a random draw from the distinct comments that name some -mer. They were set aside
before any rule was written, and model-labelled before the rules were run on them. A label is the
one homomeric state that the text gives the protein; it is empty if there are several, or none.

Another 300 were drawn from the comments that give no such state, and model-labelled blind for
whether they make the protein a part of a mixed complex: yes, no, or both (hedged, or not only).

    python -m benchmarks.subunit_texts
"""

import sys
from pathlib import Path

import polars as pl

from benchmarks.common import data_folder
from warehouse.basics.oligomers import MIXED
from warehouse.quaternary.methods.subunit_text import read_subunits

TARGET = 0.99


def check_mixed() -> None:
    path = data_folder() / "quaternary/subunit_comments.tsv.gz"
    texts = dict(pl.read_csv(path, separator="\t", quote_char=None, columns=[0, 1]).rows())
    labels = pl.read_csv(Path(__file__).with_name("mixed_text_labels.tsv"), separator="\t")
    comments = (texts[name].replace("; SUBUNIT: ", "\n") for name in labels["accession"])
    is_read = [read_subunits(comment).subunits == MIXED for comment in comments]
    counts = dict(labels.filter(is_read)["is_mixed"].value_counts().rows())
    print(f"Read as mixed: {counts}, of {len(labels.filter(is_mixed='yes'))} labelled yes")


def main() -> None:
    check_mixed()
    data = data_folder()
    path = Path(data, "quaternary/subunit_texts.tsv.gz")
    texts = dict(pl.read_csv(path, separator="\t", quote_char=None).rows())
    labels = pl.read_csv(Path(__file__).with_name("subunit_text_labels.tsv"), separator="\t")
    given = right = 0
    for accession, expected in labels.rows():
        found = read_subunits(texts[accession].replace("; SUBUNIT: ", "\n")).subunits or None
        given += found is not None
        right += found is not None and found == expected
        if found not in (None, expected):
            print(f"{accession}: read {found}, labelled {expected}")
    known = labels["subunits"].count()
    print(f"{right} of the {given} labels given are right; {known} of {len(labels)} texts have one")
    if right < TARGET * given:
        sys.exit(f"under {TARGET:.0%}")


if __name__ == "__main__":
    main()

"""Check the SUBUNIT rules on 300 texts that they were not written against.

The texts are a random draw from the distinct comments that name some -mer. They were set aside
before any rule was written, and model-labelled before the rules were run on them. A label is the
one homomeric state that the text gives the protein; it is empty if there are several, or none.

    python -m benchmarks.subunit_texts
"""

import sys
from pathlib import Path

import polars as pl

from benchmarks.common import data_folder
from warehouse.quaternary.methods.subunit_text import read_subunits

TARGET = 0.99


def main() -> None:
    data = data_folder()
    path = Path(data, "quaternary/subunit_texts.tsv.gz")
    texts = dict(pl.read_csv(path, separator="\t", quote_char=None).rows())
    labels = pl.read_csv(Path(__file__).with_name("subunit_text_labels.tsv"), separator="\t")
    given = right = 0
    for accession, expected in labels.rows():
        found = read_subunits(texts[accession].replace("; SUBUNIT: ", "\n")).subunits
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

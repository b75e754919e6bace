import pytest

from warehouse.basics.oligomers import MIXED
from warehouse.quaternary.methods.subunit_text import read_subunits


@pytest.mark.parametrize(
    ("text", "subunits"),
    [
        ("HOMOTRIMER.", 3),
        ("Monomer. Binds one zinc ion.", 1),
        ("Interacts with AbcD. Forms homopentamers.", 5),
        ("Homododecamer; a tetramer of trimers.", 12),
        ("Homodecamer, built of five homodimers.", 10),
        ("Homo-decamer.", 10),
        ("Homoundecamer.", 11),
        ("Oligomer of 18 subunits arranged in two rings.", 18),
        ("Forms a cylinder of 16 subunits composed of two octameric rings. Binds AbcD.", 16),
        ("Homodimer; one haem per monomer. Heterodimer with AbcD.", 2),
        ("Homooctamer.\n(Microbial infection) Binds a viral trimer.", 8),
    ],
)
def test_plain_statements(text, subunits):
    assert read_subunits(text).subunits == subunits


@pytest.mark.parametrize(
    "text",
    [
        "Heterotetramer of two red chains and two blue chains.",
        "Tetramer of two AbcD and two AbcE subunits.",
        "Binds AbcD. Core component of the ABC complex.",
        "Component of the cleavage complex.",
        "Part of the 90S particle.",
        "Forms a disulfide-linked heterodimer with AbcD.",
        "Forms a stable complex with AbcD.",
        "AbcD and AbcE form a heterodimer.",
        "The pump is composed of two motors (AbcD) and a pore (AbcE).",
        "The engine is composed of 31 different subunits.",
    ],
)
def test_a_part_of_a_mixed_complex(text):
    assert read_subunits(text).subunits == MIXED


@pytest.mark.parametrize(
    "text",
    [
        "Interacts with AbcD, a component of the ABC complex.",
        "Interacts with the AbcD-AbcE heterodimer.",
        "Binds the ABC complex. That is composed of AbcD and AbcE.",
        "Found in a complex with AbcD.",
        "May be part of the ABC complex.",
        "Can form a heterodimer with AbcD.",
        "Heterotetramer upon binding of its ligand.",
        "Self-associates. Component of the ABC complex.",
        "Heterodimer of two chains that are cleaved from one precursor.",
        "Heterodimer of a light chain and a heavy chain linked by a disulfide bond.",
        "Heterodimer of a light and a heavy chain; disulfide-linked. Heterodimer with AbcD.",
        "Oligomer of 12 subunits arranged in rings of alpha or beta.",
        "Composed of four identical subunits and a cofactor.",
        "(Microbial infection) Part of a viral complex.",
        "",
        "Does not form a homotrimer.",
        "Homotrimer. Cannot form homotrimers without AbcD.",
        "Homotrimer or homohexamer.",
        "Homotrimer. Also found as a monomer.",
        "Homotrimer; two trimers join into a dimer of trimers.",
        "Monomer. Self-associates on membranes.",
        "Monomer. Oligomerizes on DNA.",
        "Trimer of dimers.",
        "Homodimer of homodimers.",
        "Homotrimer of trimers.",
        "Homodimer. Forms a tetradecamer.",
        "May be a homotrimer.",
        "Homotrimer in the presence of zinc.",
        "[Isoform 3]: Homotrimer.",
        "Homodimer. Isoform 2 is a homotrimer.",
        "Heterotetramer of an AbcD homodimer and two AbcE chains.",
        "Homo- or heterotrimer.",
        "Homodimer of alpha and beta pairs.",
        "Homooligomer.",
    ],
)
def test_doubt_gives_a_reason_and_no_label(text):
    reading = read_subunits(text)
    assert reading.subunits is None
    assert reading.problem


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("Homotrimer.", "unstated"),
        ("HOMOTRIMER (BY SIMILARITY).", "similarity"),
        ("Homotrimer. {ECO:0000255|HAMAP-Rule:MF_1}.", "automatic"),
        ("Homotrimer. {ECO:0000250, ECO:0000269|PubMed:1}.", "experiment"),
        ("Homotrimer (By similarity). Binds AbcD. {ECO:0000250, ECO:0000269}.", "similarity"),
        ("Homotrimer (PubMed:1). Binds AbcD (Probable). {ECO:0000269, ECO:0000305}.", "experiment"),
        ("Homotrimer (Probable). {ECO:0000305|PubMed:1}.", "curator"),
        ("Homotrimer (PubMed:1). {ECO:0000305|PubMed:1}.", "curator"),
    ],
)
def test_evidence_is_that_of_the_statement(text, evidence):
    assert read_subunits(text)[:2] == (3, evidence)

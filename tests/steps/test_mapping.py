import builders
import gemmi
import numpy as np
import polars as pl

from warehouse.compute.mapping import Chain, place, sifts_positions
from warehouse.ingest.proteins import read_proteins

UROKINASE = builders.STRUCTURES / "4zhl.cif.gz"
PROTEIN = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVVHSLAKWKRQTLGQHDF"
POSITIONS = """
    select uniprot_accession, uniprot_position from uniprot_residues
    where chain = 'U' and sequence_position is not null order by residue_index
"""


def chain_of(positions, numbers, deposited=None):
    sequence = "".join(PROTEIN[position - 1] for position in positions)
    return Chain(sequence, np.array(numbers), np.zeros(len(numbers), bool), deposited)


def test_residues_beside_an_unseen_loop_stay_on_their_side():
    positions = [*range(3, 28), *range(42, 80)]  # the loop ends as the part before it does
    chain = chain_of(positions, [position + 100 for position in positions])
    assert place(chain, PROTEIN, {}).positions.tolist() == positions


def test_a_wrong_offset_gives_way_and_another_protein_is_refused():
    positions = list(range(5, 60))
    chain = chain_of(positions, positions)
    assert place(chain, PROTEIN, {"file": chain.numbers - 1}).positions.tolist() == positions
    assert not place(chain, "W" * 90, {"file": chain.numbers}).positions.any()


def test_sifts_segments():
    positions = list(range(11, 41))
    chain = chain_of(positions, range(-4, 26), PROTEIN[5:50])
    whole = {"first_index": 1, "last_index": 45, "first_position": 6, "last_position": 50}
    unseen_ends = whole | {"first_number": None, "last_number": None}
    numbered = whole | {"first_number": -9, "last_number": 35}
    assert sifts_positions(chain, [unseen_ends]).tolist() == positions
    assert sifts_positions(chain._replace(deposited=None), [numbered]).tolist() == positions
    assert not sifts_positions(chain, [numbered | {"last_position": 53}]).any()


def test_chymotrypsin_numbering_by_file_sifts_and_alignment(warehouse, tmp_path):
    structure = gemmi.read_structure(str(UROKINASE))
    indexes = [residue.label_seq for residue in structure[0]["U"].get_polymer()]
    deposited = gemmi.one_letter_code(structure.entities[0].full_sequence)

    def mapped():
        warehouse.build("uniprot_mapping")
        return warehouse.sql(POSITIONS).rows()

    warehouse.ingest_structures(UROKINASE)
    assert mapped() == [("P00749", index + 178) for index in indexes]
    (path := tmp_path / "sifts.csv").write_text(
        "PDB,CHAIN,SP_PRIMARY,RES_BEG,RES_END,PDB_BEG,PDB_END,SP_BEG,SP_END\n"
        f"4zhl,U,Q00001,1,{len(deposited)},16,None,11,{len(deposited) + 10}\n"
    )
    warehouse.ingest_sifts(path)
    assert mapped() == [("Q00001", index + 10) for index in indexes]
    (path := tmp_path / "protein.fasta").write_text(f">Q00001\nMKT{deposited}\n")
    warehouse.ingest_proteins(path)
    assert mapped() == [("Q00001", index + 3) for index in indexes]
    assert warehouse.sql("select accession, method from chain_proteins").rows() == [
        ("Q00001", "alignment")
    ]
    warehouse.remove("structures", "4zhl")
    assert warehouse.sql("from chain_proteins").is_empty()
    assert mapped() == [] == warehouse.sql("from mapped_segments").rows()


def test_a_model_maps_by_its_sequence(warehouse, tmp_path):
    warehouse.ingest_structures(builders.TRYPSIN)
    sequence = warehouse.sql("select sequence from chains").item()
    (path := tmp_path / "protein.fasta").write_text(f">mine\n{sequence}\n")
    warehouse.ingest_proteins(path)
    warehouse.build("uniprot_mapping")
    query = "select uniprot_accession, uniprot_position = sequence_position from uniprot_residues"
    assert set(warehouse.sql(query).rows()) == {("mine", True)}


def test_real_positions_hold_the_residue_that_uniprot_has(warehouse, real_data):
    """The proteins are not stored, so their sequences are an independent check."""
    proteins = pl.DataFrame(read_proteins(real_data / "proteins/flat/ecoli_iML1515_2017.dat.gz"))
    cited = set(proteins["pdb_ids"].explode())
    warehouse.ingest_structures(
        *(p for p in (real_data / "structures").iterdir() if p.name[:4] in cited)
    )
    warehouse.build("uniprot_mapping")
    residues = warehouse.sql("""
        select r.uniprot_accession accession, uniprot_position, sequence[sequence_position] seen
        from uniprot_residues as r join chains using (structure_id, chain)
    """).join(proteins, on="accession")
    is_same = (
        residues["sequence"].str.slice(residues["uniprot_position"] - 1, 1) == residues["seen"]
    )
    assert len(is_same) > 10_000
    assert is_same.mean() > 0.99  # the rest are mutations

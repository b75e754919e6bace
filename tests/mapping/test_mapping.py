import builders
import gemmi
import numpy as np
import polars as pl

from warehouse.ingest.formats.proteins.chunks import read_proteins
from warehouse.mapping.placement import Chain, place, sifts_positions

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


def test_real_files_and_alignment_agree(warehouse, real_data):
    """Up to a shift: many files still count from after the Met that UniProt once left out."""
    path = real_data / "proteins" / "flat" / "ecoli_iML1515_2017.dat.gz"
    proteins = pl.DataFrame(read_proteins(path)).select("accession", "sequence", "pdb_ids")
    cited = set(proteins["pdb_ids"].explode())
    structures = (real_data / "structures").iterdir()
    warehouse.ingest_structures(*(file for file in structures if file.name[:4] in cited))
    warehouse.ingest_proteins(path)
    warehouse.build("uniprot_mapping")
    rows = warehouse.sql("""
        select
            structure_id, mapped.chain,
            chains.sequence[mapped.sequence_position] = proteins.sequence[mapped.uniprot_position]
                as is_same,
            mapped.uniprot_position - residues.uniprot_position as shift
        from uniprot_residues as mapped
        join chains using (structure_id, chain)
        join residues using (structure_id, residue_index)
        join proteins on mapped.uniprot_accession = accession
    """)
    assert len(rows) > 70_000
    assert rows["is_same"].mean() > 0.99  # the rest are mutations
    assert 0.1 < (rows["shift"] == 1).mean() < 0.2
    # By their own references, under a fifth of these two entries' residues match UniProt's.
    assert set(rows.filter(~pl.col("shift").is_in([0, 1]))["structure_id"]) == {
        "pdb_00001toj",
        "pdb_00003eca",
    }

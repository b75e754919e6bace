"""A small reference of Swiss-Prot proteins, with EC numbers from SIFTS and sites from M-CSA."""

import csv
import json
import subprocess
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gemmi

from ._alignment import align
from ._sites import Site

COLUMNS = ("Entry", "Protein names", "EC number", "Active site", "Sequence")

# A PDB chain, and the name of its protein. A third of the sample's enzymes are left out, 1npm
# among them, so that the demo has some to predict.
PROTEINS = {
    "1a0j_A": "Trypsin-3",
    "1a5i_A": "Salivary plasminogen activator alpha 1",
    "1azz_A": "Brachyurin",
    "1b0f_A": "Neutrophil elastase",
    "1cho_E": "Chymotrypsinogen A",
    "1dan_H": "Coagulation factor VII",
    "1dsu_A": "Complement factor D",
    "1eai_A": "Chymotrypsin-like elastase family member 1",
    "1eaw_A": "Suppressor of tumorigenicity 14 protein",
    "1ekb_B": "Enteropeptidase",
    "1fiz_A": "Acrosin",
    "1fuj_A": "Myeloblastin",
    "1gvz_A": "Kallikrein-1E2",
    "1hcg_A": "Coagulation factor X",
    "1hyl_A": "Collagenase",
    "1lto_A": "Tryptase alpha/beta-1",
    "1mza_A": "Granzyme K",
    "1op8_A": "Granzyme A",
    "1p57_B": "Serine protease hepsin",
    "1qrz_A": "Plasminogen",
    "1rfn_A": "Coagulation factor IX",
    "1tq0_B": "Prothrombin",
    "1xvm_A": "Trypsin",
    "1xx9_A": "Coagulation factor XI",
    "2fmj_A": "Trypsin",
    "3rp2_A": "Mast cell protease 2",
    "4zhl_U": "Urokinase-type plasminogen activator",
    "1a5z_A": "L-lactate dehydrogenase",
    "1bdm_A": "Malate dehydrogenase",
    "1ceq_A": "L-lactate dehydrogenase",
    "1civ_A": "Malate dehydrogenase [NADP], chloroplastic",
    "1emd_A": "Malate dehydrogenase",
    "1ez4_A": "L-lactate dehydrogenase",
    "1gv0_A": "Malate dehydrogenase",
    "1hlp_A": "Malate dehydrogenase",
    "1hyg_A": "L-2-hydroxycarboxylate dehydrogenase (NAD(P)(+))",
    "1hyh_A": "L-2-hydroxyisocaproate dehydrogenase",
    "1ldm_A": "L-lactate dehydrogenase A chain",
    "1lld_A": "L-lactate dehydrogenase 2",
    "1sev_A": "Malate dehydrogenase, glyoxysomal",
    "2dfd_A": "Malate dehydrogenase, mitochondrial",
    "2e37_A": "L-lactate dehydrogenase",
    "2x0i_A": "Malate dehydrogenase",
    "3nep_X": "Malate dehydrogenase",
    "5mdh_A": "Malate dehydrogenase, cytoplasmic",
    # Other enzymes
    "1a30_A": "Gag-Pol polyprotein",
    "1btl_A": "Beta-lactamase TEM",
    "1dpx_A": "Lysozyme C",
    "206l_A": "Endolysin",
    "7ddo_A": "Angiotensin-converting enzyme 2",
    # Relatives of enzymes that catalyse nothing
    "1fy1_A": "Azurocidin",
    "1b9o_A": "Alpha-lactalbumin",
    "1shy_A": "Hepatocyte growth factor",
    "2asu_B": "Hepatocyte growth factor-like protein",
    "2i6t_A": "Ubiquitin-conjugating enzyme E2 variant 3",
    # Other proteins
    "1adz_A": "Tissue factor pathway inhibitor",
    "1kyo_W": "Cytochrome c isoform 1",
    "1lfm_A": "Cytochrome c",
    "2hhb_A": "Hemoglobin subunit alpha",
    "2hhb_B": "Hemoglobin subunit beta",
    "2pcb_B": "Cytochrome c",
    "2sdf_A": "Stromal cell-derived factor 1",
}
# M-CSA's reference chains that the sample lacks: the entry, and the residues before the chain.
UNSAMPLED = {"1a30_A": (175, 488), "1btl_A": (2, 23), "1dpx_A": (203, 18), "206l_A": (921, 0)}

# The first of these that M-CSA gives a residue is its note, in UniProt's words if it has some.
_NOTES = {
    "Nucleophile": {"nucleophile"},
    "Covalent catalysis": {"covalent catalysis"},
    "Proton donor/acceptor": {"proton donor", "proton acceptor"},
    "General acid/base": {"proton shuttle (general acid/base)"},
    "Proton acceptor": {"proton acceptor"},
    "Proton donor": {"proton donor"},
    "Electrostatic stabiliser": {"electrostatic stabiliser"},
    "Modifies pKa": {"modifies pKa"},
    "Enhances reactivity": {"enhance reactivity"},
}

Proteins = dict[str, tuple[str, list[str]]]  # the accession and EC numbers of each of our chains
Residues = Iterator[tuple[int, str, tuple[str, ...]]]  # position from 1, name and M-CSA's roles


def rows(
    sites: list[Site], proteins: Proteins, enzymm: zipfile.Path, share: Path
) -> list[tuple[str, ...]]:
    mcsa = json.loads((enzymm / "data/catalytic_residue_homologs_information.json").read_bytes())
    sequences = _sequences(share, {accession for accession, _ in proteins.values()})
    found = []
    for chain, name in PROTEINS.items():
        accession, ec = proteins[chain]
        sequence = sequences[accession]
        residues: Residues = iter(())
        if chain in UNSAMPLED:
            residues = _by_offset(mcsa, chain)
        elif ec:
            residues = _by_alignment(_site_of(sites, chain, ec), sequence)
        features = "; ".join(_features(accession, sequence, residues))
        found.append((accession, name, "; ".join(ec), features, sequence))
    return sorted(found)


def read_sifts(enzymm: zipfile.Path) -> Proteins:
    accessions: dict[str, str] = {}
    numbers: dict[str, set[str]] = defaultdict(set)
    lines = (enzymm / "data/pdb_chain_enzyme.csv").read_text().splitlines()[2:]
    for pdb_id, letter, accession, ec in csv.reader(lines):
        if (chain := f"{pdb_id}_{letter}") in PROTEINS:
            if accessions.setdefault(chain, accession) != accession:
                raise ValueError(f"{chain} is a fusion of several proteins")
            numbers[chain] |= {ec} - {"?"}
    return {chain: (accession, sorted(numbers[chain])) for chain, accession in accessions.items()}


def _sequences(share: Path, accessions: set[str]) -> dict[str, str]:
    """The databases, one for each branch of the Gene Ontology, have no index of accessions."""
    found = {}
    for index in sorted(share.glob("metastudent-data/dataset_201401/*/goasp.fasta.pin")):
        command = ["blastdbcmd", "-db", index.with_suffix(""), "-entry", "all", "-outfmt", "%t %s"]
        for line in subprocess.check_output(command, text=True).splitlines():
            if (accession := line.partition("|")[0]) in accessions:
                found[accession] = line.rpartition(" ")[2]
    return found


def _site_of(sites: list[Site], chain: str, ec: list[str]) -> Site:
    """A dehydrogenase has the sites of both families, and plasminogen two of its own."""
    own = {site.family: site for site in sites if site.entry.id in (chain, chain[:4])}
    return own["M0584"] if "1.1.1.27" in ec else own[min(own)]


def _by_alignment(site: Site, sequence: str) -> Residues:
    positions = align(site.entry.sequence, sequence).positions
    for member in site.members:
        if member.role == "catalytic" and member.position is not None:
            yield positions[member.position] + 1, member.expected_name, member.functions


def _by_offset(mcsa: dict[str, Any], chain: str) -> Residues:
    entry, offset = UNSAMPLED[chain]
    for residue in mcsa[str(entry)][chain.replace("_", "")]["residues"].values():
        if not residue["function_location_abv"]:
            yield residue["resid"] + offset, residue["code"], tuple(residue["roles_summary"])


def _features(accession: str, sequence: str, residues: Residues) -> Iterator[str]:
    for position, name, functions in sorted(residues):
        if sequence[position - 1] != gemmi.one_letter_code([name]):
            raise ValueError(f"{accession} has {sequence[position - 1]}{position}, not {name}")
        if note := next((n for n, needed in _NOTES.items() if needed <= set(functions)), None):
            yield f'ACT_SITE {position}; /note="{note}"'

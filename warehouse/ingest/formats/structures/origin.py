"""Which organisms a structure's molecules are from, and whether they were mutated on purpose."""

import re
from collections.abc import Iterable
from typing import Any

import gemmi

_SOURCE, _COMPOUND = re.compile(rb"\nSOURCE.{4}(.{0,70})"), re.compile(rb"\nCOMPND.{4}(.{0,70})")
_DIFFERENCE = re.compile(rb"\nSEQADV.{43}(.{0,21})")
_SOURCE_TAGS = {
    "_entity_src_gen.": ("pdbx_gene_src_scientific_name", "pdbx_gene_src_ncbi_taxonomy_id"),
    "_entity_src_nat.": ("pdbx_organism_scientific", "pdbx_ncbi_taxonomy_id"),
    "_pdbx_entity_src_syn.": ("organism_scientific", "ncbi_taxonomy_id"),
    "_ma_target_ref_db_details.": ("organism_scientific", "ncbi_taxonomy_id"),
}


def pdb_origin(head: bytes) -> dict[str, Any]:
    """From the lines before the atoms. ENGINEERED in COMPND says only that it was expressed."""
    source, compound, differences = (
        " ".join(b" ".join(pattern.findall(b"\n" + head)).decode("latin-1").split())
        for pattern in (_SOURCE, _COMPOUND, _DIFFERENCE)
    )
    names, taxa = (
        re.findall(rf"\bORGANISM_{key}: ?([^;]*)", source) for key in ("SCIENTIFIC", "TAXID")
    )
    is_marked = bool(re.search(r"\bMUTATION: ?+(?!NO\b)", compound))
    return _fields(names, taxa, is_marked or _is_mutated(differences, "MOL_ID" in compound))


def mmcif_origin(block: gemmi.cif.Block) -> dict[str, Any]:
    def stated(tag: str) -> list[str]:
        values = (value for value in block.find_values(tag) if not gemmi.cif.is_null(value))
        try:
            return list(map(gemmi.cif.as_string, values))
        except UnicodeDecodeError:  # a stray byte is no reason to refuse the atoms
            return []

    names, taxa = (
        [v for c, tags in _SOURCE_TAGS.items() for v in stated(c + tags[n])] for n in (0, 1)
    )
    mutations = [
        text for text in stated("_entity.pdbx_mutation") if text.upper() not in ("NO", "NONE")
    ]
    differences = " ".join(stated("_struct_ref_seq_dif.details"))
    is_described = bool(len(block.find_values("_entity.pdbx_mutation")))
    return _fields(names, taxa, bool(mutations) or _is_mutated(differences, is_described))


def _is_mutated(differences: str, is_described: bool) -> bool | None:
    """From why residues differ from the reference. Old entries call a mutation a conflict."""
    if re.search("ENGINEERED|MUTATION|MUTANT", differences.upper()):
        return True
    return False if is_described and "CONFLICT" not in differences.upper() else None


def _fields(names: Iterable[str], taxa: Iterable[str], is_mutated: bool | None) -> dict[str, Any]:
    """The PDB format has only capitals, so both formats' names are spelled as `Bos taurus`."""
    spelled = {" ".join(part.split()).capitalize() for name in names for part in name.split(", ")}
    numbers = {int(number) for text in taxa for number in re.findall(r"\b\d{1,9}\b", text)}
    return {
        "organism": ", ".join(sorted(filter(None, spelled))) or None,
        "taxon_ids": sorted(numbers) or None,
        "has_mutations": is_mutated,
    }

"""Name structures and sequences. `scan` and `build` both come through here."""

import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics import ec
from warehouse.compute.network import Network
from warehouse.enzymes.families import TemplateFacts
from warehouse.enzymes.methods.chains import Place, Protein, from_sequence, from_structures
from warehouse.enzymes.methods.curated import Homologues
from warehouse.enzymes.methods.joining import LEAST_PROBABILITY, find_sites
from warehouse.enzymes.methods.matches import Match
from warehouse.enzymes.methods.verdicts import Row, verdicts
from warehouse.enzymes.reference.index import Reference
from warehouse.enzymes.steps import PARAMETERS
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.loading.targets import Tables
from warehouse.ingest.tables.structures import ATOMS, RESIDUES

MATCH_COLUMNS = (
    *("structure_id", "candidate_id", "template_id", "probability", "umd", "rank", "site_rank"),
    *("residue_indexes", "symmetry_copies"),
)


class Networks(NamedTuple):
    residues: Network  # that a residue carried over from homologues is catalytic
    names: Network  # that an EC number is right


@functools.cache
def shipped_networks() -> Networks:
    content = json.loads(PARAMETERS.read_bytes())
    return Networks(*(Network.from_parameters(content[name]) for name in Networks._fields))


class Evidence(NamedTuple):
    protein: Protein
    homologues: list[Homologues]  # of each chain
    matches: list[Match]


def of_sequences(
    reference: Reference, names: Sequence[str], sequences: Sequence[str]
) -> Iterator[Evidence]:
    found = reference.homologues(sequences)
    for name, sequence, homologues in zip(names, sequences, found, strict=True):
        yield Evidence(from_sequence(name, sequence), [homologues], [])


def of_structures(
    reference: Reference, tables: Tables, matches: pa.Table, facts: TemplateFacts
) -> Iterator[Evidence]:
    """`matches` are ranked, and have `MATCH_COLUMNS`. Each lead among them will get a row."""
    proteins = list(from_structures(tables[RESIDUES], tables[ATOMS]))
    sequences = list({chain.sequence for protein in proteins for chain in protein.chains})
    homologues = dict(zip(sequences, reference.homologues(sequences), strict=True))
    is_used = (pc.field("probability") >= LEAST_PROBABILITY) | pc.field("site_rank").is_valid()
    found = defaultdict(list)
    for row in matches.select(MATCH_COLUMNS).filter(is_used).sort_by("rank").to_pylist():
        found[row["structure_id"]].append(_match(row, facts))
    for protein in proteins:
        own = [homologues[chain.sequence] for chain in protein.chains]
        yield Evidence(protein, own, found[protein.name])


def _match(row: Row, facts: TemplateFacts) -> Match:
    return Match(
        row["candidate_id"],
        facts.of(row["template_id"]),
        list(map(Place, row["residue_indexes"], row["symmetry_copies"])),
        row["probability"],
        row["umd"] ** 0.5,
        is_lead=row["site_rank"] is not None,
    )


def answers(
    evidence: Iterable[Evidence], nomenclature: Nomenclature, networks: Networks | None = None
) -> Iterator[tuple[str, list[Row]]]:
    """Each protein's name, and its rows with the columns of `ANSWER`, best first."""
    networks = networks or shipped_networks()
    for protein, homologues, matches in evidence:
        sites = find_sites(protein, homologues, matches, networks.residues)
        rows = verdicts(protein, homologues, sites, networks.names)
        for rank, row in enumerate(rows, start=1):
            row |= {"rank": rank} | _name(row, nomenclature)
        yield protein.name, rows


def _name(row: Row, nomenclature: Nomenclature) -> Row:
    """A number that is newer than the list takes a curated protein's name, or else its class's."""
    names, curated = row.pop("names"), row.pop("curated_names", {})
    if not names:
        return {}
    number, probability = names[-1]
    known = (
        nomenclature.name(ec.written(n)) or (len(n) == 4 and curated.get(n)) for n, _ in names[::-1]
    )
    name = next(filter(None, known), None)
    return {"ec": ec.written(number), "ec_probability": probability, "enzyme_name": name}

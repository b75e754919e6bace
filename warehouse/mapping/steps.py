"""The step that maps chains to proteins."""

from warehouse.basics.lazy import lazily
from warehouse.build.step import Step
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.ingest.tables.sifts import SIFTS_CATH, SIFTS_EC, SIFTS_UNIPROT
from warehouse.ingest.tables.structures import STRUCTURES

with lazily():
    from warehouse.mapping import chains

MAPPING_STEP = Step(
    "uniprot_mapping", chains, (STRUCTURES, PROTEINS, SIFTS_UNIPROT, SIFTS_EC, SIFTS_CATH)
)

"""What each subject adds to the warehouse: tables and views, steps, and sections of the report."""

from warehouse import enzymes, ingest, mapping, quaternary, sites
from warehouse.basics.lazy import lazily
from warehouse.build.plan import Steps
from warehouse.enzymes import steps as enzyme_steps
from warehouse.enzymes import tables as enzyme_tables
from warehouse.ingest import tables as ingested
from warehouse.ingest.tables import bookkeeping, sequences, sifts, structures
from warehouse.ingest.tables import sites as given_sites
from warehouse.mapping import tables as mapping_tables
from warehouse.mapping.steps import MAPPING_STEP
from warehouse.quaternary import steps as quaternary_steps
from warehouse.quaternary import study as quaternary_study
from warehouse.quaternary import tables as quaternary_tables
from warehouse.quaternary.study import tables as quaternary_study_tables
from warehouse.sites import annotation
from warehouse.sites import steps as site_steps
from warehouse.sites import study as site_study
from warehouse.sites import tables as site_tables
from warehouse.sites.study import tables as site_study_tables
from warehouse.sql import annotations
from warehouse.store.schema import Schema, Topic

with lazily():
    from warehouse.enzymes.pages import stored as enzyme_sections
    from warehouse.quaternary.pages import stored as quaternary_sections
    from warehouse.sites.pages import stored as site_sections

SCHEMA = Schema(
    [
        Topic("Ingested data", ingest, (structures, given_sites, sequences, sifts, annotations)),
        Topic("UniProt positions", mapping, (mapping_tables,)),
        Topic("Curated sites", annotation),
        Topic("Predicted sites", sites, (site_tables,)),
        Topic("The site study", site_study, (site_study_tables,)),
        Topic("Enzymes", enzymes, (enzyme_tables,)),
        Topic("Assemblies", quaternary, (quaternary_tables,)),
        Topic("The assembly study", quaternary_study, (quaternary_study_tables,)),
        Topic("The store", ingested, (bookkeeping,)),
    ]
)
STEPS: Steps = {
    "sites": (*site_steps.STEPS, MAPPING_STEP, site_steps.INDEX_STEP),
    "enzymes": enzyme_steps.STEPS,
    "quaternary": quaternary_steps.STEPS,
}
REPORTED = (enzyme_sections, site_sections, quaternary_sections)

# What `tables` lists. Each has an example, and costs only one entry when it is filtered to one.
MAIN_TABLES = (
    *("enzyme_predictions", "catalytic_residues"),
    *("confident_sites", "predicted_sites", "site_predictions"),
    *("novel_sites", "site_contradictions", "protein_summary"),
    *("quaternary_predictions", "protein_states"),
    *("structures", "chain_proteins", "proteins", "ingest_errors"),
)

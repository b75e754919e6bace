"""Tables about the store's own work."""

from warehouse.store.schema import Column, Table

INGEST_ERRORS = Table(
    "ingest_errors",
    "One row per file that failed at its last ingest.",
    ("path", "kind"),
    (
        Column("path", "varchar", "Absolute path of the file"),
        Column("kind", "varchar", "What it was ingested as, such as structures"),
        Column("cause", "varchar", "Why it failed"),
    ),
)

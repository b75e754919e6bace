"""Tables about the store's own work."""

from warehouse.store import Column, Table

INGEST_ERRORS = Table(
    "ingest_errors",
    "One row per file or entry that failed at its last ingest or download.",
    ("path", "kind"),
    Column("path", "varchar", "The file's absolute path or address, or the entry's id"),
    Column("kind", "varchar", "What it was ingested as, such as structures"),
    Column("cause", "varchar", "Why it failed"),
    remedy="",
    example="select path, cause from ingest_errors",
)

RELEASES = Table(
    "releases",
    "One row per thing that `fetch` or `sync` has stored: the source's release that it is from.",
    ("item", "source"),
    Column("item", "varchar", "A structure's id, a file's name, or a query or division"),
    Column("source", "varchar", "pdb, alphafold, swissprot, mcsa, sifts, enzyme or aaindex"),
    Column("release", "varchar", "The source's version, or else the time of its last change"),
    Column("url", "varchar", "Where it came from"),
    remedy="",
)

REMOVALS = Table(
    "removals",
    "One row per thing that is gone, and that `sync` or `build` must not bring back.",
    ("id", "kind", "detail"),
    Column("id", "varchar", "A PDB entry's structure_id, or that of a template's site"),
    Column("kind", "varchar", "withdrawn, superseded (an earlier revision), or template"),
    Column(
        "detail",
        "varchar",
        "The archive's last change when it was withdrawn; its content_hash; or its template_id",
    ),
    remedy="",
)

RELEASE_CHANGES = Table(
    "release_changes",
    "One row per thing that a release of the PDB changed in the store, as `sync` printed it.",
    ("release", "snapshot", "number"),
    Column("release", "varchar", "The day of the archive's last change, such as 2027-01-01"),
    Column("snapshot", "integer", "The snapshot that the sync ended in; a retry has a later one"),
    Column("number", "integer", "Place among that sync's rows, from 1"),
    Column("kind", "varchar", "site, oligomer, structure, template, site annotation and so on"),
    Column("change", "varchar", "gained, lost or changed"),
    Column("id", "varchar", "The structure, or whatever else changed"),
    Column("prediction", "varchar", "A site's family and residues, or a state"),
    Column("probability_before", "double", "That of the prediction, before"),
    Column("probability", "double", "That of the prediction, after"),
    Column("cause", "varchar", "Why, with the successors of a withdrawn entry"),
    remedy="",
    example="select release, id, cause from release_changes where change = 'lost'",
)

"""Zip and tar archives, read in place. A member's path is its archive's, and then its own name."""

from warehouse.ingest.formats.archives.members import (
    ARCHIVE_ENDING,
    DAMAGE,
    archive_of,
    find_member,
    list_members,
)

__all__ = ["ARCHIVE_ENDING", "DAMAGE", "archive_of", "find_member", "list_members"]

"""From homologues and matches to sites, names and states. Nothing here knows of the store."""

"""Active sites: where templates match structures, and how likely each match is a site."""

"""One self-contained HTML page: of a whole store, or of the hits of a `scan` or a `search`."""

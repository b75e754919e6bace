"""General engines on arrays, which know nothing of files, the store or the CLI."""

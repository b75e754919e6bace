"""What a step is, what is stale, and the workers that redo it."""

"""A package, so that the benchmarks find its helpers before any other of this name."""

"""Side-by-side measurements on real data. Run each as `python -m benchmarks.NAME`."""

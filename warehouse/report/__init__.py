"""One self-contained HTML page, and its parts. Each subject brings its own figures."""

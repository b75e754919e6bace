"""The study of Zhang et al. (2003), and the recommended model on the same folds."""

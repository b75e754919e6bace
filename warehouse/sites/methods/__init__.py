"""Learning to tell true active sites from chance matches (Kato & Nagano 2011), and beyond."""

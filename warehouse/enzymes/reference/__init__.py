"""The curated proteins and sites that unknown proteins are compared with."""

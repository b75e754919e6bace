"""From templates and structures to ranked matches, stored or found on demand."""

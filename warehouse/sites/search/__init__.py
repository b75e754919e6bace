"""`search`, and all that `scan` shares with it. Nothing here changes the store."""

"""`fetch`: download through `remote`, store through `loading`, and note the release."""

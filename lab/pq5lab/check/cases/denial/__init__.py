"""The cases on denial of existence."""

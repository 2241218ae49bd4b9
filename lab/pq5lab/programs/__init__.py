"""Starting real programs, and asking them questions."""

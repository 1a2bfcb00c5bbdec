"""A case, called from each language."""

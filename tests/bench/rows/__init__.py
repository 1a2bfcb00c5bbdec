"""The rows of the table, each with its peers and its target."""

"""The bundle that tests and times Ballast on a GPU host with no network."""

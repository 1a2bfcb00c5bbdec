"""What `./run` does: set up tools outside the checkout, build, and start tests, benchmarks and linters."""

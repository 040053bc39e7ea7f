"""Benchmarks of Bellfit against its peers. `make bench` runs them."""

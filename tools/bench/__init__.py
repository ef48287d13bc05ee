"""Benchmarks. Each is a script that prints its figures."""

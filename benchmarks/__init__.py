"""hyperlife beside its peers: `python -m benchmarks`."""

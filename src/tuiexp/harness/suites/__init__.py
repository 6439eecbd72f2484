"""Running the benchmarks of a pytest-benchmark or asv suite. `source` says how."""

"""The parts of benchmarks/planted_faults.py."""

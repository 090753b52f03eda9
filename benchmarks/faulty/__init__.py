"""What `faults.py` runs."""

"""Prefect flows: the order of the stages, and no domain logic."""

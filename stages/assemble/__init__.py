"""Assemble: splits, the quality gate, and a release that is written whole or not at all."""

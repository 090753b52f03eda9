"""Whole builds on small real servers, with a scripted model in another process."""

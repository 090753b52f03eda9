"""Servers and scripted models that only tests use."""

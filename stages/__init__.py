"""The stages of the loop, as plain functions from records to records."""

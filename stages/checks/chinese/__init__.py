"""Dates and times in Chinese, read into the records that English gives."""

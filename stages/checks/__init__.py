"""Checks that stages share. Each gives a Fault with a reason, or nothing."""

"""Fault profiles: match, trigger and effect."""

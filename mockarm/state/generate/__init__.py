"""Seeded hub-and-spoke estates."""

MAX_RESOURCES = 150_000
"""The layout keeps this many within Azure's quotas for one subscription."""

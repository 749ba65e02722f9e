"""Reproduction cases: a folder that stages a bug, and the verdict on a run of it."""

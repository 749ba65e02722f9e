"""The record of exchanges, and the findings drawn from it."""

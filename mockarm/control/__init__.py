"""The control API under /_mockarm/, its client and the dashboard."""

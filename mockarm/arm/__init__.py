"""The generic Resource Manager engine."""

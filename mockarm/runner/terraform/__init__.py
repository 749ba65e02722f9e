"""Terraform and OpenTofu against the emulator, kept away from real state."""

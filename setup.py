"""pyproject.toml can find packages or list them, but not both; `faults/` is installed under another name."""

from setuptools import find_namespace_packages, setup

found = find_namespace_packages(include=["mockarm", "mockarm.*"], exclude=["*.__pycache__"])
profiles = find_namespace_packages("faults", exclude=["__pycache__"])
setup(packages=[*found, "mockarm.profiles", *(f"mockarm.profiles.{name}" for name in profiles)])

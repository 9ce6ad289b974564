"""Builds what users install. Run it with `launch.py bundle`; see docs/packaging.md."""

"""A study in one file, and rebuilding it from that file. docs/results.md describes the format."""

FORMAT = 1
MANIFEST, CONFIG, INPUTS, ARCHIVED = "manifest.json", "config.yaml", "inputs", "archived"

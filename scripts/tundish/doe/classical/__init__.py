"""The classical analysis of a designed experiment. docs/analysis.md states the models."""

"""Meshes as geometry: their cells and outlines, values between nodes, and one mesh laid over another."""

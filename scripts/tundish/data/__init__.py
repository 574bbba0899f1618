"""A study's checked data, and the ways into it from tables and results."""

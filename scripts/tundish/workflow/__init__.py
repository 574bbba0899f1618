"""What the Snakefile and its jobs need around the library's own work."""

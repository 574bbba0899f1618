"""Which inputs matter, and how."""

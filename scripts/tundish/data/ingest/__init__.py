"""From results, wherever they were made, to a checked dataset."""

"""The stored model: its parts, their arithmetic, its file and its exports."""

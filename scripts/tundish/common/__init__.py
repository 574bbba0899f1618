"""What every other package uses: files, messages, seeds and limits."""

"""A user's own solver: decks, the store of finished runs, and the responses read from them."""

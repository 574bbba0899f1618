"""Tables on paper: how they are laid out, and their LaTeX and Word."""

"""Finding the recommended model: candidates, their race, the blend and its intervals."""

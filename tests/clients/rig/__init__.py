"""Real agent clients, run against a scripted model with no way out to a network."""

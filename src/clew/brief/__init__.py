"""What a starting conversation is told."""

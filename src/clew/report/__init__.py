"""What was done and what it produced: as data, and as one page."""

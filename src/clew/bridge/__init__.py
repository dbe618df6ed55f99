"""Who is working now, on which files, and what they tell each other."""

"""What keeps an installation in order: set-up, grooming, checks and forgetting."""

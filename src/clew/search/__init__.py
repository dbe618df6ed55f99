"""One ranked list over notes, records and conversations."""

"""Pictures to characters: one at a time here, and whole pages in `page`."""

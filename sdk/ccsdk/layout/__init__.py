"""Text to pages: where each character goes, before any is drawn. Lengths are in cells, a character's square."""

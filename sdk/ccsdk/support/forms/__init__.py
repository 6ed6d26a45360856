"""Simplified and traditional forms: which a character is, and converting between them."""

"""The studio: its page, and what that needs besides the public calls."""

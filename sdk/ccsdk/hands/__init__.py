"""A user's own hand: the template, style files, and the door to learning."""

"""Reads a whole page: finds its characters, puts them in order, and has the recogniser read each."""

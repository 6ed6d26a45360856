"""Model folders, and how closely a network has to match its checkpoint."""

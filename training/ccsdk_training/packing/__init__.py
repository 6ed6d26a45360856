"""From a hand's labelled pictures to a pack of real glyphs."""

"""Characters to glyphs: their sources, the pen, and proofreading."""

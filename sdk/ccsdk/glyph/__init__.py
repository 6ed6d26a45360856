"""One glyph, whoever drew it: the source font, shapes, ink and outlines."""

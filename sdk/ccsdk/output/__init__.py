"""Pages and glyphs as files: pictures, SVG, PDF and fonts."""

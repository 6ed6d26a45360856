"""A reading as files that an archive keeps: text, JSON, searchable PDF, ALTO and PAGE; and its corrections."""

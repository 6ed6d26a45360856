"""Makes the trigram model and the library of classics that page reading uses.

usage: python tools/make_classical_tables.py classics.parquet
"""

import sys
from pathlib import Path

from ccsdk.reading.page import library, ngrams
from ccsdk.support.files import write_atomically
from ccsdk_training.data.classical_tables import library_table, ngram_table, read_classics

classics = read_classics(Path(sys.argv[1]))
write_atomically(ngrams.TABLE, ngram_table(classics))
write_atomically(library.CLASSICS, library_table(classics))

"""Labelled pictures: from folders, Parquet files and fonts, into a memory-mapped cache."""

from ccsdk_training.data.sources import Example, Source, examples, sample_frames

"""Changes to ONNX graphs, for export and for style files. None needs torch."""

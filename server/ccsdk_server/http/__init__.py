"""The HTTP front: the same calls as over gRPC, as files and JSON."""

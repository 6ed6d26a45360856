"""The calls: a request for each, and the engine that runs them."""

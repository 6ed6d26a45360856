"""Learning one person's hand from a few samples. `ccsdk.learn` and `ccsdk learn` come here."""

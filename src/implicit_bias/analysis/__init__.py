"""One dataset, from its rows to an answer: `ib.analyze`."""

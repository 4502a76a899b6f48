"""The ledger: all that the sources have ever stated, as a log with one entry per pin."""

FROM ledger.skipped

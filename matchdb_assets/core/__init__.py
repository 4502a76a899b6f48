"""What every other folder builds on: the engine, files, text and fingerprints."""

"""Finding records that are alike, without comparing every pair."""

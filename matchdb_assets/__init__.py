"""Every name and address on record for each US nonprofit."""

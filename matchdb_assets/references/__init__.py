"""References: the lists of names and addresses that a matcher reads, compiled from a spec."""

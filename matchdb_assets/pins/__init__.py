"""Pins: the immutable copies of upstream files, which are all that a build reads."""

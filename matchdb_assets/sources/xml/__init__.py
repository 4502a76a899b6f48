"""The IRS's zips of e-filed returns, read into the e-file tables."""

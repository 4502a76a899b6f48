"""One id for each person within an organization, across its Form 990 Part VII lines."""

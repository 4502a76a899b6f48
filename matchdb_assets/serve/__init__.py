"""`matchdb serve`: the web app, the JSON API and the Reconciliation API, over one open release."""

"""The lists that a user drops on the web app, from upload to download."""

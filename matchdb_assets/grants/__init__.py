"""Grants paid, and the EINs of their recipients."""

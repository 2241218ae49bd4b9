"""Measurements as plain data: spreads, and the tables and plots that hold them."""

"""Launchers for validating resolvers, each confined to a World on loopback."""

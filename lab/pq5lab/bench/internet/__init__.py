"""A model of the Internet on loopback: many zones, on servers that are a round trip away."""

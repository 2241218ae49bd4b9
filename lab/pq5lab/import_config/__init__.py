"""pq5-import-config. It comes with the resolver, so it uses the standard library alone."""

"""pq5-metrics. It comes with the resolver, so it uses the standard library alone."""

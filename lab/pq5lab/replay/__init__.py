"""pq5-replay: what a zone and its traffic would cost under each signature scheme."""

"""scripts/demo: pq5's signer, server and resolver together, on honest and tampered zones."""

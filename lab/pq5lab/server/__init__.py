"""The lab's own name server, honest or hostile."""

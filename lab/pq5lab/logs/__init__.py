"""Reading timing logs and other long files, and summing them up."""

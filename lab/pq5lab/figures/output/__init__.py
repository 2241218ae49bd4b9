"""A report as JSON, Markdown and HTML."""

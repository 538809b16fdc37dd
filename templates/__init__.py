"""What `init` writes, and the Jinja templates of the reports."""

"""Real tools, made to fail in known ways. See README.md."""

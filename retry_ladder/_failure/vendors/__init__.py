"""All that is known of particular libraries and services: where they put evidence, and what it means."""

"""The built-in text model: its features, its weights, and how a failure's errors add up."""

"""Adapters that turn a live exception or pasted text into plain records."""

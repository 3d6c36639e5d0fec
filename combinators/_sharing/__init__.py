"""State that the tries of many tasks share. Each try is a fresh process, often on another machine."""

"""State that outlives a try. Each try is a fresh process, often on another machine."""

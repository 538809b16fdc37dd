"""Reach an author before the push: git hooks, and a coding agent's tools and hooks."""

"""Ranking + estimates + policy -> one verdict."""

"""Divide the reading among the people of a team."""

"""Inspection records, and estimates of the defects that remain."""

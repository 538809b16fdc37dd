"""Mine only part of the past: a recent window, and before it the files that are asked about."""

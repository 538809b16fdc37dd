"""One renderer per format; no calculation."""

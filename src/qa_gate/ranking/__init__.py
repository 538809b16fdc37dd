"""Features -> model -> budget -> reasons."""

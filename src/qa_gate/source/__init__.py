"""What kind of file a path is, what is code in it, and its functions."""

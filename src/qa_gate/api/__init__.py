"""The functions that the CLI and other programs call."""

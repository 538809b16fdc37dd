"""What only a release has: merged changes, earlier releases, and fixes that did not last."""

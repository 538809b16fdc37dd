"""GitHub and GitLab: events in, comments out."""

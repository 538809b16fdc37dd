"""Sum up a period of history for a team's lead."""

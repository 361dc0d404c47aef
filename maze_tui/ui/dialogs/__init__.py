"""Questions to the user. Each is dismissed with its answer, or with None if it is cancelled."""

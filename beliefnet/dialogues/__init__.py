"""Questions put to a person, written once for the terminal and the app."""

"""The live room of a workshop: its polls, what the instructor and each participant see, and the server."""

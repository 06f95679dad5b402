"""Questions asked of a network. Each is a function that takes the network first, and never prints."""

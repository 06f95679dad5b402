"""A person's work in the app: editing a network, asking of it, showing it, undoing, and keeping it all on disk."""

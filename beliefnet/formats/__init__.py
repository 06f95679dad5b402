"""Network files: one module for each format, and `files` to choose among them."""

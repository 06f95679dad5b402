"""What a way of asking, or another point of view, is worth."""

"""The app's pages. They are wiring: whatever a page does is a library call."""

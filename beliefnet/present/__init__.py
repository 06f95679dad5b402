"""Results as sentences, tables and drawings, for the command line, notebooks and the app."""

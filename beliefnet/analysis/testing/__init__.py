"""Which tests to run: together, as the best set, as an adaptive plan, or one that does not exist yet."""

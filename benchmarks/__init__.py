"""Speed and memory beside pyAgrum and pgmpy. Run `python -m benchmarks`."""

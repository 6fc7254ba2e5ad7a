"""YAML and datasets in, typed suites and rows out."""

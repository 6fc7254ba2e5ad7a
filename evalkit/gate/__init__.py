"""Pure functions over results: which samples are still wanted, and the verdict."""

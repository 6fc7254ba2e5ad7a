"""A server that keeps runs and shows them over time. It needs the extra `dashboard`."""

"""Scheduling, retries and budget."""

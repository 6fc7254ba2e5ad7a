"""Measures a judge against labelled answers or pairs."""

"""Gate pull requests on evals of an LLM agent."""

__version__ = "0.1.0"

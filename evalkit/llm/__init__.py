"""The only place that imports litellm, and only when a model is needed."""

"""The event, artifacts, the comment and the action."""

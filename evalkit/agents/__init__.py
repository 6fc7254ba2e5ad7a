"""One file a kind of agent: a request in, a response out."""

"""One file a family of assertions: a response in, a finding out."""

"""The rules of the gate, each with the sentence that a reviewer reads."""

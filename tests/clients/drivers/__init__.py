"""One module for each harness. Every class in them that has a `name` is a client to test."""

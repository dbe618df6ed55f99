"""Stashes: a whole session, encrypted, moved through git to one other agent."""

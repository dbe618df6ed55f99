"""`clew mcp`: the door for agents, which reaches past their sandbox."""

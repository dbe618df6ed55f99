"""Evidence: what was read from transcripts, redacted, and which conversation belongs to which session."""

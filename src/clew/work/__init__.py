"""Starting, saving, parking and continuing work: where evidence and intent are joined."""

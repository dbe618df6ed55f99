"""The one Markdown reader (`document`, `frontmatter`) and editor (`edit`)."""

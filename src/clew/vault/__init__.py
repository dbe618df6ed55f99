"""Vaults: folders of Markdown notes that hold sessions, projects and tasks."""

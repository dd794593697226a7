"""What only teachers do: drafts, editing, assignments, reports and files."""

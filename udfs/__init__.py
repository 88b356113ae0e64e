"""The Excel add-in: worksheet functions, buttons and their builder."""

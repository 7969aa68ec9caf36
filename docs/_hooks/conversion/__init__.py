"""The convert stage: converts a page to HTML, and extracts its visible text.

Each inline value (`[82.8%]{probs[0]}`) passes through the Markdown parser as a placeholder
character. Any digit that remains in the rendered text is therefore a number that no Python
expression verifies.
"""

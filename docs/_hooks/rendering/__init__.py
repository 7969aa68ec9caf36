"""The render stage: produces a page's final HTML, and the data that is published with it."""

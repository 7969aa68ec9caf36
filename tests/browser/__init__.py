"""End-to-end tests in Chromium. A package, so that its modules share one `browser` fixture."""

"""Browser tests of the lab: the interactive page on which logits and settings are edited."""

"""Score answers with the rule-based matcher, the judge (a grader model) and user overrides."""

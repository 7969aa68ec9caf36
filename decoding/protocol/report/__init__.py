"""Write a run's metrics as text, JSON, a chart and CSV exports."""

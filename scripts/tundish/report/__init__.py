"""Tables, prose and the report page."""

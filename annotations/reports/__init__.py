"""What draws on several features: a Project's page, and the report and files that are published from a Study."""

"""What draws on several features: a Project's page, a Dataset's scorecard, and the files that are published."""

"""What every feature shares: access, the audit log, erasure, and the bases of pages, the API and commands."""

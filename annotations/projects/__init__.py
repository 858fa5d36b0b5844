"""Accounts, Projects and their members."""

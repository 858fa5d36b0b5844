"""Recruiting, paying and checking workers."""

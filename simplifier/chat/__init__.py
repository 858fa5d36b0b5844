"""Asking chat models behind an OpenAI-compatible endpoint. Only `client` imports the `openai` package."""

"""Paying for judgements. Owners decide, the ledger records, and a Job talks to the platform."""

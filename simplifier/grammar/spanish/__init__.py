"""Agreement in Spanish. Articles and a following adjective change with the noun; anything further away blocks it."""

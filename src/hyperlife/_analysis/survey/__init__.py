"""Runs the same soups under many rules, and says what becomes of them."""

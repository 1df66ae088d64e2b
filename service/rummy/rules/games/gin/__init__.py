"""Gin Rummy: two players, ten cards each, and a knock that ends the hand."""

"""Three Thirteen, Points, Deals and Pool: games of draw and discard, in which a player goes out by declaring."""

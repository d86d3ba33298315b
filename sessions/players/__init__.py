"""Who plays: the contract, the scripted bots, and how a player is named and set up."""

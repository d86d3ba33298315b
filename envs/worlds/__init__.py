"""Banco's own worlds, a folder for each."""

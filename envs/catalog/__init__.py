"""Finds, vets and instantiates worlds."""

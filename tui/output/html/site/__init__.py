"""Publishes a report as a folder of static pages, with the sessions behind every figure."""

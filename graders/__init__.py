"""Pure judgement: what changed, whether it is right, and why not. No model judges anything."""

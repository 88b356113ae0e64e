"""The sheets that show how far the forecast can be trusted."""

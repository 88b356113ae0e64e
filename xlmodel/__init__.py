"""Value a subscription business from its customer counts."""

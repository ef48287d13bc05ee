"""Starting the Hub and watching over it."""

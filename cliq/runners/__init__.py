"""The programs that run other products' agents: a folder for each format."""

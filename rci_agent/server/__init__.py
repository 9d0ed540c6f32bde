"""`rci mcp`: a browser and a shell for another program's model, over the Model Context Protocol."""

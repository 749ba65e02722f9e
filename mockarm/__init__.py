"""Azure Resource Manager on your own machine, with Azure's bad days on demand."""

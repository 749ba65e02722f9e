"""`--report`: one file that shows what happened, to attach to an issue."""

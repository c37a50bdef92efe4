"""Sessions as one document, in Markdown or HTML."""

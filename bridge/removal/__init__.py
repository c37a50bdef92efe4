"""The one pipeline that takes sessions away, and the ways back from the bin."""

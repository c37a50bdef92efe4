"""The product on the real DSH, dressed as each later version."""

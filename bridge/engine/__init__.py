"""The one way in which anything is changed. Begin with runner.py."""

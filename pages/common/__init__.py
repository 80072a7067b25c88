"""Controls, caches and set-up shared by the pages."""

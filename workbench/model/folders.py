"""The names of a workspace's files and folders."""

SETTINGS_FILE, ACKNOWLEDGED_FILE, DECISIONS_FILE = "workbench.toml", "acknowledged.toml", "decisions.csv"
STORE, ARCHIVES, CACHE, REPORTS, NOTEBOOKS, FIXTURES = "store", "archives", "cache", "reports", "notebooks", "fixtures"

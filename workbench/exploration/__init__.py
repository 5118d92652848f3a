"""The two interactive uses: exploring a new site, and investigating a problem in the store."""

"""From the store to rates, alerts and their causes. The ways in are `judging`, `review` and `overview`."""

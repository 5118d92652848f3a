"""From the store to rates, alerts and their causes. `review.review_week` is the way in."""

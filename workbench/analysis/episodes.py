"""One rate's departure from its baseline on one host, from the first period to the recovery."""

from dataclasses import dataclass, field


@dataclass
class Episode:
    metric: str
    since: str  # the first period that was off
    detected: str  # the period that made it certain; later than `since` where weeks had to be pooled
    baseline: str  # the last period before it
    before: float
    after: float  # at the latest look, which for an ended episode is the recovery
    pages: int  # behind `after`
    last_broken: str
    worst: float
    ended: str | None = None
    same_urls: bool = True  # False where the periods had too few URLs in common to compare them
    worsened_from: float | None = None  # the rate before its latest leap, which `detected` then dates
    left_sample: bool = False  # it ended because its URLs are no longer fetched
    factor: float | None = None
    currencies: tuple[str, str] | None = None
    moved_shares: dict[str, float] = field(default_factory=dict)  # by period, of prices that jumped and stayed so

    def covers(self, period: str) -> bool:
        return self.since <= period and (self.ended is None or period < self.ended)


@dataclass(frozen=True)
class Step:
    """A rate that moved for a reason other than a change of the site."""

    metric: str
    period: str
    reason: str  # `sample` or `ours`
    before: float
    after: float

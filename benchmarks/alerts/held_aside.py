"""Kinds of break that were written without sight of the rules, after those were frozen. They are reported apart.

One that has shaped a rule, or whose results were looked at while tuning, moves to `breaks.py`.
"""

from benchmarks.alerts.breaks import Break

HELD_ASIDE: tuple[Break, ...] = ()

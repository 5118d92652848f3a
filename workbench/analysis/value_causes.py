"""What moved, in words, where a field is still filled and its values are no longer what they were."""

from statistics import median_low

from workbench.analysis.samples import Cause, Change, SampledPage, most_common, price_ratio
from workbench.analysis.shapes import describe
from workbench.analysis.values import FAR, is_round_discount
from workbench.model.money import TAX_RATES
from workbench.model.sources import SOURCE_NAMES
from workbench.wording import percent, quoted, sentence


def shift_cause(change: Change) -> Cause:
    episode = change.episode
    assert episode.shift
    if episode.field == "currency":
        kind, text = "currency_changed", _currency(change)
    elif episode.shift.kind == "lost":
        kind, text = "fallback_lost", f"The {episode.field} is gone: the markup has none, and no fallback finds it now."
    elif episode.shift.kind == "same_value":
        kind, text = "same_value", _same_value(change)
    elif episode.metric == "price_jump":
        kind, text = "price_factor", _factor(change, episode.shift.value)
    elif episode.field == "price":
        kind, text = "prices_moved", f"{_how(change)}{_example(change)}."
    else:
        kind, text = "values_changed", f"{_how(change)}{_example(change)}."
    paths = sentence(describe(change.paths)) if change.paths else ""
    return Cause(kind, " ".join(filter(None, [text, _page_as_witness(change), paths])), _new_source(change))


def price_move(factor: float) -> str:
    """
    >>> [price_move(factor) for factor in (0.8, 1 / 1.19, 0.01, 2)]
    ['fell by 20%', 'fell by 16%, as if 19% tax were left out', 'were divided by 100', 'were multiplied by 2']
    """
    size = max(factor, 1 / factor)
    if size >= 1.995:
        return f"were {'multiplied' if factor > 1 else 'divided'} by {float(f'{size:.3g}'):,g}"
    text = f"{'rose' if factor > 1 else 'fell'} by {percent(abs(factor - 1))}"
    tax = next((rate for rate in TAX_RATES if abs(size - 1 - float(rate)) <= 0.002), None)
    if not tax or is_round_discount(factor):
        return text
    return f"{text}, as if {float(tax * 100):g}% tax were {'added' if factor > 1 else 'left out'}"


def _value(page: SampledPage, field: str) -> str:
    return page.money if field == "price" else page.values.get(field) or ""


def _shown(page: SampledPage, field: str) -> str:
    return page.money if field == "price" else quoted(_value(page, field), 60)


def _example(change: Change) -> str:
    field = "price" if change.episode.field == "currency" else change.episode.field
    pairs = (
        f", as from {_shown(old, field)} to {_shown(new, field)}" for old, new in change.pairs if _value(old, field)
    )
    return next(pairs, f", as in {_shown(change.turned[0], field)}")


def _currency(change: Change) -> str:
    old = most_common(page.currency for page in [old for old, _ in change.pairs] or change.before if page.currency)
    same = most_common(earlier.price == page.price for earlier, page in change.pairs)
    hint = "The amounts stayed the same." if same else "The shop may be serving the crawler another market."
    return f"Prices changed from {old} to {change.turned[0].currency}{_example(change)}. {hint}"


def _same_value(change: Change) -> str:
    episode, page = change.episode, change.turned[0]
    who = "Every product is" if episode.after == 1 else f"{percent(episode.after)} of products are"
    if episode.field == "availability":
        return f"{who} now {_value(page, 'availability').replace('_', ' ')}, where {percent(episode.before)} were."
    before, after = (
        len({_value(one, episode.field) for one in pages} - {""}) for pages in (change.before, change.after)
    )
    who = "Every product now has" if episode.after == 1 else f"{percent(episode.after)} of products now have"
    spread = f"Distinct values went from {before:,} to {after:,}."
    return f"{who} the same {episode.field}, {_shown(page, episode.field)}. {spread}"


def _factor(change: Change, factor: float) -> str:
    # A sale in the same week blurs the factor between the weeks, but not the one between markup and page.
    on_page = [ratio for page in change.turned if (ratio := price_ratio(page.price, page.displayed_price))]
    over_time = [ratio for old, new in change.pairs if (ratio := price_ratio(new.price, old.price))]
    factor = median_low(over_time or [factor])
    if on_page and not 1 / FAR < median_low(on_page) < FAR:
        factor = median_low(on_page)
    size = max(factor, 1 / factor)
    if not change.episode.same_urls:
        level = f"about {float(f'{size:.1g}'):,g} times {'higher' if factor > 1 else 'lower'}"
        return f"The prices of new products are {level} than the host's used to be{_example(change)}."
    hint = ": cents mixed up with whole units, most likely" if 92 <= size <= 108 else ""
    return f"Prices {price_move(factor)}{_example(change)}{hint}."


def _how(change: Change) -> str:
    """What most of the products' values have in common with their old ones."""
    field = change.episode.field
    pairs = [(_value(old, field), _value(new, field)) for old, new in change.pairs]
    others = {_value(page, field) for page in change.before}
    if field == "price" and change.episode.shift and change.episode.shift.kind == "form":
        return "Prices lost their cents"
    ways = {
        "changed its letter case": [old.casefold() == new.casefold() for old, new in pairs],
        "is now one that another product had": [new in others for _, new in pairs] * (len(others) > 5),
    }
    if field != "price":
        ways["gained text"] = [old in new for old, new in pairs]
        ways["was cut short"] = [new.rstrip(". …") in old for old, new in pairs]
    if way := next((way for way, holds in ways.items() if holds and sum(holds) >= 0.8 * len(holds)), None):
        return f"The {field} {way}"
    if field == "price":
        return "Prices moved by no common factor, and not as in a sale"
    return f"The {field} of the same products changed" if pairs else f"The {field} has another form than before"


def _page_as_witness(change: Change) -> str:
    ratios = [ratio for page in change.turned if (ratio := price_ratio(page.price, page.displayed_price))]
    if change.episode.field != "price" or not ratios or change.turned[0].price_source in ("visible", "selector"):
        return ""
    return "The pages show the new prices too." if median_low(ratios) == 1 else "The pages show other prices."


def _new_source(change: Change) -> str:
    sources = most_common((old.price_source, new.price_source) for old, new in change.pairs)
    if change.episode.field != "price" or not sources or not all(sources) or sources[0] == sources[1]:
        return ""
    old, new = (SOURCE_NAMES.get(name or "", name) for name in sources)
    return f"Prices moved just as their source changed from {old} to {new}, which may be reading another price."

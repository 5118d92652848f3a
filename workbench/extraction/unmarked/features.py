"""What speaks for or against each candidate being the price. How much it counts is the scorer's to say."""

import math
import re
from decimal import Decimal

from msgspec import Struct

from workbench.extraction.hints import PAGE_LINK, hints_of, named_as
from workbench.extraction.shop_words import LETTER, fold
from workbench.extraction.shop_words import prices as words
from workbench.extraction.shop_words.stock import BUY
from workbench.extraction.unmarked.neighbours import Neighbours, is_chosen
from workbench.extraction.unmarked.prices import Price, share_a_box
from workbench.extraction.unmarked.region import lines_saying

Features = dict[str, float]

_MANY = 99
_SEPARATORS = ("-", "–", "—", "·", "|", "•")
_WORD = re.compile(rf"{LETTER}+|\d+|[^\W\d_]")
_SIZE = re.compile(r"(?<![\w.,])(\d[\d.,]*)[ -]?([^\W\d]{1,2}|\")")
_SEVERAL = re.compile(r"(?<![\w.,])([2-9]|[1-9]\d)(?![\d.,]| ?%) ?")
_LARGE = "h2, h3, h4, [class*=large i], [class*=big i], [class*=-lg], [class*=xl]"
_CHECKBOX = ":has(input[type=checkbox]), input[type=checkbox] + *, label:has(> input[type=checkbox]) + span"
_WHOLE_WORD = re.compile("[\u3400-\u9fff]")


class Scene(Struct, frozen=True):
    """The page around the candidates. It holds nothing that the markup offers."""

    neighbours: Neighbours
    heading: str
    prices: list[Price]
    buy_lines: list[int]
    sold_out_line: int | None
    said_sold_out: int | None  # the line that says so, even where a buy button, perhaps a substitute's, belies it


def features_of(scene: Scene) -> list[Features]:
    """For each candidate, the features that it has."""
    if not scene.prices:
        return []
    withheld = _withheld_line(scene)
    found = [
        _place(price, scene) | _looks(price) | _wording(price, scene) | _company(price, scene)
        | {"after_price_withheld": withheld is not None and withheld < price.line, f"role_{price.role}": 1}
        | {f"seems_{suggestion}": price.role == "current" for suggestion in price.suggested}
        | naming
        for price, naming in zip(scene.prices, _namings(scene), strict=True)
    ]  # fmt: skip
    return [{name: float(value) for name, value in features.items() if value} for features in found]


def _place(price: Price, scene: Scene) -> Features:
    line, buys, sold_out = price.line, scene.buy_lines, scene.sold_out_line
    distance = math.log2(1 + (line if line >= 0 else 2 - 2 * line) / 4)
    # The page's one buy box may lie far from the heading in the source.
    in_buy_box = bool(buys) and buys[-1] - buys[0] < 8 and 0 <= buys[0] - line <= 20
    return {
        "distance": min(distance, 4) if in_buy_box else distance,
        "buy_button_follows": any(-2 <= buy - line <= 12 for buy in buys),
        "after_buy_button": any(0 < buy < line - 2 for buy in buys),
        "above_sold_out": sold_out is not None and line < min(sold_out, 0),
        "far_from_sold_out": sold_out is not None and line > max(sold_out, 0) + 6,
    }


def _looks(price: Price) -> Features:
    return {
        "named_price": "price" in price.hints,
        "named_current": "current" in price.hints,
        "named_option": "option" in price.hints,
        "large": any(box.matches(_LARGE) for box in price.holders[:2]),
        "beside_checkbox": any(box.matches(_CHECKBOX) and len(box.text.split()) < 25 for box in price.holders[:3]),
        "no_sign": not price.amount.sign,
    }


def _wording(price: Price, scene: Scene) -> Features:
    label = price.label
    if price.line == 0:  # a classified advertisement puts it in the heading, set off from the name
        is_set_off = label.before.endswith(_SEPARATORS) or label.after.startswith(_SEPARATORS)
        return {"set_off_in_heading" if is_set_off else "in_heading": 1}
    before, after = map(_letters, (label.before, label.after))
    if before > 30 or after > 70:
        return {"in_prose": 1}
    is_called_price = words.PRICE.search(label.leading) or words.PRICE_NOUN.fullmatch(label.leading.rstrip(": "))
    is_labelled = len(label.leading) < 30 and bool(is_called_price or BUY.search(label.before))
    return {
        "labelled_price": is_labelled,
        "stands_alone" if is_labelled or not before else "after_words": 1,
        "labelled_buy_now": len(label.leading) < 25 and bool(words.BUY_NOW.search(label.own)),
        "long_remark": _has_remark(price),
        "tax_note": label.mentions_tax,
    }


def _letters(text: str) -> int:
    """A Chinese character says as much as three letters."""
    return sum(map(str.isalpha, text)) + 2 * len(_WHOLE_WORD.findall(text))


def _company(price: Price, scene: Scene) -> Features:
    """How the amount stands to the others."""
    current = [other for other in scene.prices if other.role == "current"]
    named = [other for other in current if other.hints & {"price", "option"} == {"price"} and other.line >= 0]
    if price.role != "current":  # goods sold only by the metre, by the month or second-hand cost what is shown
        is_terms = price.role not in ("former", "other") and not _is_financing(price)
        return {"only_way_to_buy": not named and abs(price.line) <= 6 and is_terms}
    rivals = [other for other in current if price.is_rival(other, 3)]
    higher = [other for other in rivals if other.value > price.value]
    lower = [other for other in rivals if price.value > other.value > price.value / 4]
    near = [other for other in scene.prices if price.is_rival(other, 2)]
    bare = (other for other in current if other.line > 0 and other.amount.sign and not _has_strange_label(other))
    plain = [other for other in named or bare if not (other.suggested or _has_remark(other))]
    first = next((other for other in plain if not _has_strange_label(other)), plain[0] if plain else None)
    beside = (box for option in price.holders[-1:] for box in (*option.previous_siblings, *option.next_siblings))
    return {
        "only_amount": price.line != 0 and all(other.value == price.value for other in current),
        # Editions, bundles and add-ons come after the product.
        "first_named" if named else "first_unnamed": price is first,
        "below_former": any(old.role == "former" and price.value < old.value < 4 * price.value for old in near),
        "sum_of_instalments": any(part.role == "instalment" and _divides(part.value, price.value) for part in near),
        "ends_range": any(other.high == price.value for other in current),
        "starts_range": price.high is not None,
        "net_beside_gross": price.is_before_tax and any(not other.is_before_tax for other in higher),
        "has_condition": price.label.has_condition and any(not other.label.after for other in higher),
        # A note that the vocabulary cannot read is more likely a condition than not.
        "noted_below_bare": any(_is_bare(other) for other in higher) and bool(price.label.note),
        "several_beside_one": any(map(_is_for_one, rivals)) and _is_for_several(price, scene.heading),
        "unnamed_above_price": any(_is_called_price(other) and other in near and other in named for other in lower)
        and price is current[0]
        and (_is_otherwise_called(price) or bool(price.label.note)),
        # A style sheet may strike the higher of two, though nothing proves it.
        "above_plain_twin": any(
            _is_plain(other, price) and share_a_box(other, price, scene.neighbours) for other in lower
        ),
        "chosen_option": any(map(is_chosen, price.holders))
        and any(box in scene.neighbours.amounts_in for box in beside),
        "in_second_currency": any(_is_converted(price, other) for other in current),
        "same_as_used": any(other.role == "used" and other.value == price.value for other in scene.prices),
    }


def _is_financing(price: Price) -> bool:
    """A way to pay a larger price, which a subscription's fee is not."""
    return price.role == "instalment" and bool(words.FINANCING.search(price.label.before))


def _is_bare(price: Price) -> bool:
    is_named_former = price.suggested or "regular" in price.hints or "price" not in price.hints
    return not (is_named_former or price.label.note or _has_strange_label(price))


def _is_for_one(price: Price) -> bool:
    return any(
        words.SINGLE.search(note) or (note.startswith("1 ") and words.PIECES.match(note, 2))
        for note in price.label.notes
    )


def _is_for_several(price: Price, heading: str) -> bool:
    counts = ((count, note) for note in price.label.notes for count in _SEVERAL.finditer(note))
    return not _is_for_one(price) and any(
        count[1] not in heading and not words.MEASURE.match(note, count.end()) for count, note in counts
    )


def _is_called_price(price: Price) -> bool:
    label = (price.label.own or price.label.note).rstrip(": ")
    is_called = words.PRICE_NOUN.search(label) or words.PRICE.fullmatch(label) or label.endswith(words.PRICE_ENDINGS)
    return bool(is_called) and not price.suggested and not price.label.has_condition


def _is_otherwise_called(price: Price) -> bool:
    return _has_strange_label(price) and not _is_called_price(price)


def _divides(part: Decimal, whole: Decimal) -> bool:
    times = round(whole / part)
    return 2 <= times <= 48 and abs(whole / times - part) <= Decimal("0.01")


def _is_converted(price: Price, first: Price) -> bool:
    signs = {price.amount.sign, first.amount.sign} - {None}
    return len(signs) == 2 and first.amount.start < price.amount.start and price.line - first.line <= 1


def _has_strange_label(price: Price) -> bool:
    label = price.label.own
    return any(map(str.isalpha, label)) and not any(kind.search(label) for kind in (words.PRICE, words.REGULAR, BUY))


def _has_remark(price: Price) -> bool:
    after = price.label.after
    return sum(map(str.isalpha, after)) > 20 and not (words.TAX.search(after) or words.FREE.search(after))


def _is_plain(low: Price, high: Price) -> bool:
    """Words between two amounts may well restrict the second, in a language that the vocabulary lacks."""
    is_label = low.amount.start > high.amount.start or low.label.is_headed
    label = low.label.leading if is_label else low.label.before
    is_bare = not (any(map(str.isalpha, label)) or _SIZE.search(label)) or words.PRICE.fullmatch(label.rstrip(": "))
    return bool(is_bare) and low.is_unconditional and not (_has_remark(low) or low.label.note)


def _namings(scene: Scene) -> list[Features]:
    """Whether the words that lead up to each amount name the heading's product or size, or something else."""
    title = fold(scene.heading)
    known, sizes = set(_WORD.findall(title)), set(_SIZE.findall(title)) or _chosen_size(scene)
    found: list[Features] = []
    surplus: list[int | None] = []  # the words that a repetition of the heading adds to it
    for price in scene.prices:
        lines = [*price.label.earlier, price.label.before]
        repeats = (own for line in lines if 2 * len((own := set(_WORD.findall(line))) & known) > len(known))
        surplus.append(min((len(own - known) for own in repeats), default=None))
        name = _own_name(price)
        named, buying = _WORD.findall(name), BUY.search(name)
        is_other = len(named) > 1 and not set(named) <= known and not (buying or words.PRICE_NOUN.search(name))
        if buying and surplus[-1] is None and len(name) > len(buying[0]) + 5:  # a buy box for something else
            surplus[-1] = _MANY
        spelt = set(_WORD.findall(price.label.before))
        is_own_option = len(spelt) > 1 and spelt < known and len(scene.prices) > 1
        is_base = words.BASE_EDITION.search(name) is not None
        extra = words.EXTRA.search(label := f"{name} {price.label.leading}")
        is_apart = scene.said_sold_out is not None and not 0 <= price.line <= scene.said_sold_out
        is_instead = is_apart and (is_other or any(map(words.SUBSTITUTE.search, lines)))
        option = price.label.leading if _SIZE.search(price.label.leading) else price.label.note
        stated = set() if option.startswith("/") else set(_SIZE.findall(option))
        is_own_size = bool(stated) and stated <= sizes and len(option) < len(title)
        found.append({
            "under_own_name": (surplus[-1] not in (None, _MANY) or is_base) and not is_instead,
            "under_other_name": is_other and surplus[-1] is None and not is_base,
            "offered_instead": is_instead,
            "called_an_extra": extra is not None and extra[0] not in title and not words.FREE.search(label),
            "size_in_heading": (is_own_option or is_own_size) and not is_instead,
        })  # fmt: skip
    fewest = min((count for count in surplus if count is not None), default=0)
    is_named = bool(title) and any(price.label.own.endswith(title) for price in scene.prices)
    return [
        each | {"under_longer_name": is_named and _names_something(price) if count is None else count > fewest}
        for each, count, price in zip(found, surplus, scene.prices, strict=True)
    ]


def _names_something(price: Price) -> bool:
    return _is_otherwise_called(price) or (BUY.match(price.label.own) is not None and price.label.own.count(" ") > 2)


def _chosen_size(scene: Scene) -> set[tuple[str, str]]:
    """As in "Size: 5 l", above several options."""
    lines = scene.neighbours.region.lines(0, max(0, scene.prices[0].line))[1:] if len(scene.prices) > 1 else []
    said = (fold(text).partition(":") for _, _, text in lines[-2:])
    return next((set(_SIZE.findall(value)) for name, _, value in said if words.CHOICE.search(name)), set())


def _own_name(price: Price) -> str:
    """The heading or link above the amount in a box of their own."""
    names = (box.select_one(f"h2, h3, h4, h5, {PAGE_LINK}") for box in price.holders)
    name = next((each for each in names if each and (each.position or ()) < (price.element.position or ())), None)
    return fold(name.text[:150]) if name and name not in price.holders else ""


def _withheld_line(scene: Scene) -> int | None:
    """Where the place of the price says "Free" or "Sign in to see the price"."""
    region = scene.neighbours.region
    lines = region.lines(0, max(0, scene.prices[-1].line))
    for line, offset, text in (lines[index] for index in lines_saying(words.NO_PRICE, lines, 70)):
        folded, element = fold(text), region.element_at(offset)
        if words.NO_CHARGE.fullmatch(folded):
            if named_as("price", element, levels=1) and not named_as("aside", element):
                return line
        elif line < 20 and words.WITHHELD.search(folded) and not words.OTHER_PRICE.search(folded):
            boxes = region.branch(element)[:2] if line < scene.prices[0].line and len(folded.split()) < 4 else []
            is_in_its_place = any("price" in hints_of(box) for box in boxes) and not any(
                box in scene.neighbours.amounts_in for box in boxes
            )
            if is_in_its_place or words.PRICE_NOUN.search(folded):
                return line
    return None

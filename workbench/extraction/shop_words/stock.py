"""How shops say whether something can be bought. The phrases themselves are in `languages/`."""

from workbench.extraction.shop_words import Phrases
from workbench.model.codes import Availability

# "Not in stock" holds "in stock", and "made to order" often the words for a back order, so the order matters.
_STATES: tuple[Availability, ...] = (
    "discontinued",
    "out_of_stock",
    "preorder",
    "made_to_order",
    "backorder",
    "limited",
    "in_stock",
)
STATEMENTS = {state: Phrases(state) for state in _STATES}
ANY_STATEMENT = Phrases(*_STATES, "in_branches")
# Before a word for "in stock". Spanish "no" and Romanian "nu" are other words elsewhere, so their phrases are listed.
NEGATION = Phrases("negation")
LATER = Phrases("later")  # beside a word for "in stock", as in "available soon"
STOCK_LABEL = Phrases("stock_label")  # the whole label of a stock message
NOTIFY = Phrases("notify")  # on the button of a waiting list

# A line with a word of each of these two says that only the branches sell it, in whatever order.
ONLY, IN_BRANCHES = Phrases("only"), Phrases("in_branches")
NOT_ONLINE = Phrases("not_online")  # says as much as "only"
ONLINE = Phrases("online")  # the store in "only in our online store" is no branch
OF_A_SERVICE = Phrases("of_a_service")  # it is an offer or a service that only the branches have

BRANCH = Phrases("branch")
# The statement is about a branch, a variant, a service or the future, and not about the product now.
ELSEWHERE = Phrases("branch", "elsewhere")

BUY = Phrases("buy")  # in a button's caption
NOT_BUY = Phrases("not_buy")  # the button adds to something else, as in "add to my wish list"

# Classes of a stock message, which hold in any language.
_ON_BACKORDER = ".available-on-backorder, .on-backorder, .backorder, .back-order, [class*=--backorder], .is-backorder"
MESSAGE = f".stock, {_ON_BACKORDER}"
CLASSES: dict[Availability, str] = {
    "backorder": f"{_ON_BACKORDER}, .onbackorder",
    "out_of_stock": ".out-of-stock, .outofstock, .unavailable",
    "in_stock": ".in-stock, .instock, .available",
}

"""What the words beside an amount say that it is. The phrases themselves are in `languages/`."""

from workbench.extraction.shop_words import Phrases, phrases_of

PRICE = Phrases("price")  # whatever may label the selling price, as "now" and "only" do
PRICE_NOUN = Phrases("price_noun")  # the word itself
PRICE_ENDINGS = tuple(phrases_of("price_ending"))  # some languages join it to the word before
SALE_PRICE = Phrases("sale_price")  # whole labels of the selling price that hold a word for some other amount
FROM = Phrases("from")  # before the start of a range, or the least quantity
OFFER = Phrases("offer")  # a note that sets no condition

FORMER = Phrases("former")  # anywhere in a label, it rules the amount out
REGULAR = Phrases("regular")  # the selling price where it stands alone, and the former one beside a lower price
# A pair of words that turns the first amount into the former one.
FROM_TO = {tuple(pair.split(" ... ")) for pair in phrases_of("from_to")}
WORTH = Phrases("worth")  # an estimate
# Together these name the lowest price of the last 30 days.
LOWEST, LAST_MONTH, DAYS = Phrases("lowest"), Phrases("last_month"), Phrases("days")

MEMBER = Phrases("member")  # a price that not everybody gets: a club's, a subscriber's or the trade's
CONDITION = Phrases("condition")  # what else a lower price may depend on
WITH = Phrases("with")  # opens a condition, even one in unknown words
WITHOUT = Phrases("without")  # lifts one, as in "non-members"
WITHOUT_OR_ALIKE = Phrases("without", "like_without")  # "no" is a preposition in some languages
BID, BUY_NOW = Phrases("bid"), Phrases("buy_now")  # the two amounts of an auction
USED = Phrases("used")

# Prices by quantity.
QUANTITY, UP_TO = Phrases("quantity"), Phrases("up_to")  # a table's heading, and its first row
BUYING, PIECES = Phrases("buying"), Phrases("pieces")  # beside a number, as in "when you buy 3" and "3 pcs"
SEVERAL = Phrases("several")  # that number as a word
FOR = Phrases("for")  # as in "2 for"
EACH, SINGLE = Phrases("each"), Phrases("single")  # one of several, and one bought alone

# Prices by measure or by time.
PER, MEASURE, PERIOD = Phrases("per"), Phrases("measure"), Phrases("period")  # right after the amount
UNIT = Phrases("unit")  # before it, with a measure
INSTALMENT = Phrases("credit", "instalment")
FINANCING = Phrases("credit", "financing")  # a way to pay a larger price, unlike a subscription's fee
DOWN_PAYMENT = Phrases("down_payment")

VOUCHER = Phrases("voucher")
# Amounts that are not what the product costs: delivery, savings, thresholds, extras and conversions.
ASIDE = Phrases("voucher", "aside")
FREE = Phrases("free")  # with this, a word for delivery is only a remark
EXTRA = Phrases("extra")  # what is sold with the product
BASE_EDITION = Phrases("base_edition")  # the product itself, among its editions
CHOICE = Phrases("choice")  # the label of the option that is chosen
SUBSTITUTE = Phrases("substitute")  # what is offered in the place of a product that is sold out

NO_CHARGE = Phrases("no_charge")  # alone in the place of the price
WITHHELD = Phrases("withheld")  # with a word for "price", these say that it is not shown
NO_PRICE = Phrases("no_charge", "withheld")
OTHER_PRICE = Phrases("member", "other_price")  # what is not shown is a member's price, an option's or an earlier one

TAX, BEFORE_TAX = Phrases("tax"), Phrases("before_tax")

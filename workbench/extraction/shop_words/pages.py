"""Labels, section headings and the titles of pages that are not products. The phrases are in `languages/`."""

from workbench.extraction.shop_words import Phrases

# Each is a whole label. A weak one is also the start of longer labels, or used for the maker's number.
SKU_LABEL, WEAK_SKU_LABEL, BRAND_LABEL = Phrases("sku"), Phrases("weak_sku"), Phrases("brand")
ANY_LABEL = Phrases("sku", "weak_sku", "brand")
PROMOTION = Phrases("promotion")  # in front of "code", these make it a voucher's or the maker's

OTHER_PRODUCTS = Phrases("other_products")  # in a subheading, whose section is then left out
NOT_SELLING = Phrases("not_selling")  # the whole heading of a page that shows amounts and sells no product

# In a title or the first sentences.
NOT_FOUND, FAILURE, BLOCKED = Phrases("not_found"), Phrases("failure"), Phrases("blocked")
CONSENT, LOGIN = Phrases("consent"), Phrases("login")
ERROR = Phrases("error")  # as a whole title, or a whole part of one
REGRET = Phrases("regret")  # how a page begins that has nothing to show
PAGE_ITSELF = Phrases("page_itself")  # what a page that has nothing to sell speaks of
# What a consent wall talks about, and the captions of its buttons.
TRACKING, ACCEPT = Phrases("tracking"), Phrases("accept")

SORTING = Phrases("sorting")  # the bar above a list of products
RESULTS = Phrases("results")  # with a number, these count a list's products

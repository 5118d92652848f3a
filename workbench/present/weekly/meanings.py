"""Warning codes and the reasons for a null price in plain words, for a reader who has never seen the docs."""

from workbench.present.html import Html, code, join

# Worded so that they can be sent to a site's operator.
MARKUP_DEFECTS = {
    "no_markup": "There is no product markup",
    "not_stated": "The markup has no price in a standard property",
    "restricted_price": "The markup has no price that is open to every visitor",
    "ambiguous_subject": "The markup does not say which of several products is the page's",
    "invalid_json": "A JSON-LD block is not valid JSON",
    "unresolved_reference": "An @id is referred to but not defined on the page",
    "conflicting_definition": "One @id is defined twice, with different values",
    "invalid_structure": "A property is not where or what schema.org expects",
    "placeholder": "A value is a placeholder",
    "non_positive_price": "The price is zero or negative",
    "invalid_price": "The price is not a number",
    "missing_currency": "The price has no currency code",
    "unknown_currency": "The currency is not an ISO 4217 code",
    "ambiguous_number": "The price's separator could be a decimal mark or a grouping one",
    "price_mismatch": "The markup's price is not the one that visitors see",
    "stock_mismatch": "The markup's availability is not the one that visitors see",
    "source_conflict": "Two kinds of markup on the page disagree",
    "unknown_availability": "The availability is not one of schema.org's values",
    "invalid_gtin": "The GTIN is not valid",
    "invalid_date": "A date is not in ISO 8601",
    "future_date": "A date that should be past lies in the future",
    "expired_price": "The price's validity has ended",
    "rating_out_of_range": "The rating lies outside its scale",
}
MEANINGS = MARKUP_DEFECTS | {
    "no_product": "No product is found on a product's URL",
    "garbled_text": "The text was decoded wrongly before it reached us",
    "incomplete_variants": "Some variants are missing from the data",
    "llm_unavailable": "The language model gave no answer",
}


def explained(name: str) -> Html:
    return join(MEANINGS.get(name), code(name), separator=" ")

"""A source's own columns, as they may be stored: without secrets, and by default without personal data."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from workbench.corpus.columns import plain_name
from workbench.extraction.markup.graph import MASKED
from workbench.extraction.masks import without_contacts
from workbench.extraction.values import without_surrogates
from workbench.model.url_secrets import is_credential, without_secrets_in

_PERSONAL = re.compile(
    r"(seller|author|reviewer|contact|user|first|last|given|family|full|sur|customer)_?name"
    r"|sellers?|authors?|reviewers?|reviews?|review(body|text)|contactpoints?"
    r"|.*email(address)?|(contact|seller|customer|user|tele)?phone(number)?|tel|fax(number)?"
)
# In headers that were saved as plain text, there is no telling where the value ends.
_SECRET_HEADER = re.compile(r"""\b(?:cookie|authorization)(?::|["']\s*[:,])""", re.IGNORECASE)


def masked_extra(extra: Mapping[str, str] | None, keeps_personal_data: bool) -> dict[str, str] | None:
    """
    >>> masked_extra({"by": "kim@shop.example", "from": "https://a.example/?password=1", "api_key": "k"}, False)
    {'by': '[masked]', 'from': 'https://a.example/', 'api_key': '[masked]'}
    """
    return _masked("", dict(extra), keeps_personal_data) if extra else None


def _masked(name: str, value: Any, keeps_personal_data: bool) -> Any:
    if _is_hidden(name, keeps_personal_data):
        return MASKED
    if isinstance(value, dict):
        return {_text(key, keeps_personal_data): _masked(key, each, keeps_personal_data) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(name, each, keeps_personal_data) for each in value]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            data = json.loads(value)
            safe = _masked(name, data, keeps_personal_data)
            return _text(value, keeps_personal_data) if safe == data else json.dumps(safe, ensure_ascii=False)
    return MASKED if _SECRET_HEADER.search(value) else _text(value, keeps_personal_data)


def _text(text: str, keeps_personal_data: bool) -> str:
    text = without_secrets_in(without_surrogates(text))
    return text if keeps_personal_data else without_contacts(text)


@lru_cache(maxsize=1024)
def _is_hidden(name: str, keeps_personal_data: bool) -> bool:
    plain = plain_name(name)
    is_secret = is_credential(name) or plain in {"cookie", "cookies", "setcookie", "token"}
    return is_secret or (not keeps_personal_data and bool(_PERSONAL.fullmatch(plain)))

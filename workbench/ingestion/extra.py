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
_SECRET = re.compile(r".*(cookies?|cookieheader|authorization|token)|auth")
# In headers as plain text, or a dict as Python prints it, there is no telling where a name's value ends.
_NAME_IN_TEXT = re.compile(
    r"""^[ \t]*([\w-]+):|["']([\w .-]+)["']\s*:|\(b?["']([\w-]+)["'],|\b(cookie|authorization)(?::|["']\s*,)""",
    re.IGNORECASE | re.MULTILINE,
)
_PROXY_LOGIN = re.compile(r"^[^\s/:@]+:(?!//)\S+@(?=[\w.-]+:\d+$)")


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
        label = str(value.get("name", value.get("key", "")))  # a HAR lists its headers as names and values
        return {
            _text(key, keeps_personal_data): _masked(
                f"{label}.{key}" if key == "value" else key, each, keeps_personal_data
            )
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_masked_member(each, keeps_personal_data) for each in value]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            data = json.loads(value)
            safe = _masked(name, data, keeps_personal_data)
            return _text(value, keeps_personal_data) if safe == data else json.dumps(safe, ensure_ascii=False)
    if any(_is_hidden("".join(names), keeps_personal_data) for names in _NAME_IN_TEXT.findall(value)):
        return MASKED
    return _text(_PROXY_LOGIN.sub("", value), keeps_personal_data)


def _masked_member(member: Any, keeps_personal_data: bool) -> Any:
    match member:
        case [str(name), value]:  # headers as pairs, or one of Arrow's maps
            return [_text(name, keeps_personal_data), _masked(name, value, keeps_personal_data)]
    return _masked("", member, keeps_personal_data)


def _text(text: str, keeps_personal_data: bool) -> str:
    text = without_secrets_in(without_surrogates(text))
    return text if keeps_personal_data else without_contacts(text)


@lru_cache(maxsize=1024)
def _is_hidden(name: str, keeps_personal_data: bool) -> bool:
    """A flattened table names a column by its path, as in `request.headers.cookie`."""
    return any(
        is_credential(step) or _SECRET.fullmatch(step) or (not keeps_personal_data and _PERSONAL.fullmatch(step))
        for step in map(plain_name, (name, *name.split(".")))
    )

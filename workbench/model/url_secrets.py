"""E-mail addresses and credentials in URLs, which are never stored or shown.

A parameter that can only be about the visitor is dropped. A secret that might also be what names the product gives
way to a digest, so that two products never share a URL. The rest keeps its spelling, and a second pass changes nothing.
"""

import hashlib
import re
from functools import lru_cache
from itertools import pairwise
from urllib.parse import quote, unquote

# A name is judged without its punctuation and case: `secret_key`, `secretKey` and `SECRETKEY` are one.
_VISITORS = re.compile(
    r".*pass(?:word|wd|phrase|code).*|(?:.*(?:secret|credentials?|sessid|samlresponse|(?:oauth|code)verifier"
    r"|(?:api|access|auth|private|consumer)key|(?:access|login|security|verification|reset)code"
    r"|(?:access|auth|id|refresh|session|bearer|security|login|user|api|csrf|xsrf|private)token)"
    r"|pwd|jwt|otp|bearer|authorization|[jp]sessionid|aspsessionid.*|oscsid|zenid|cfid|cftoken|x(?:amz|goog)signature)"
    r"(?:key|code|hash|id|value|\d)*"
)
_SECRET_WORDS = {"secret", "token", "signature", "auth", "oauth", "credential", "credentials", "pwd", "jwt", "otp"}
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VISITORS_ADDRESS = re.compile(r".*mail.*|user(?:name)?|login|recipient|subscriber|customer|utm.*")
_PERHAPS_SECRET = re.compile(
    r".*token|.*signature|.*session(?:id|key)?|sess|sid|auth(?:code)?|sig|hmac|pass|pw"
    r"|(?:app|client|admin|preview|licen[cs]e)?key"
)
_SECRET_IF_LONG = re.compile(r"code|ticket|hash|state|nonce|.*key|kx")
_SMALL_NUMBER = re.compile(r"\d{0,5}")  # a shop's section, or a course's session
_RANDOM = re.compile(r"(?=.{16})(?=.*?\d)(?=.*?[A-Za-z])(?=.*?[A-Za-z\d]{12})[\w.~+/=-]+")
_MASK = re.compile(r"masked-[0-9a-f]{12}")
_SECRET_BY_FORM = re.compile(
    r"(?<![\w.+-])[\w.+'-]{1,200}@(?!\d(?:\.\d)?x\b)[\w-]+(?:\.[\w-]+)*"
    r"\.(?!(?:png|jpe?g|webp|avif|gif|svg|s?html?|php|aspx?|js|json|css|gz)\b)[^\W\d_]{2,}\b"
    r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|\b(?:shp(?:at|ca|pa|ss)|[sr]k_live|ghp)_\w{16,}"
)
_USER = re.compile(r"^((?:\w+:)?//)[^/?#]*@")
_SESSION_STEP = re.compile(r"/\((?:[A-Z]\([\w-]+\))+\)(?=/)")  # ASP.NET's, where cookies are refused
_SEPARATOR = re.compile(r"(&amp;|\\u0026|[?&;#])")
# Nearly no text has a secret, and a pattern that starts with one literal character is found many times as fast.
_SECRET_STEP = re.compile(r"/(?:\(|(?<=token/)|(?<=key/)|(?<=sid/)|(?<=auth/)|(?<=secret/)|(?<=password/))")
_KEY_PREFIX = re.compile(r"_(?:live_|(?<=shp.._)|(?<=ghp_))")
_WORD = re.compile(r"""(?<![^\s"<>])[^\s"<>/?]*+[/?][^\s"<>]*+""")
_LONG_RUN = re.compile(r"[A-Za-z\d]{12}")
_SCHEME = re.compile(r"\w+://")
_MOST_NESTED = 5


@lru_cache(maxsize=256)  # a page names itself, its variants and their pictures many times
def without_secrets(url: str, depth: int = 0) -> str:
    """
    >>> without_secrets("https://kim:pw@shop.example/p/mug;jsessionid=A1?email=jo%40mail.example&size=m#access_token=x")
    'https://shop.example/p/mug?size=m'
    >>> without_secrets("/item?token=abc"), without_secrets("/@kim/mug@2x.png?code=AB-1&sid=7")
    ('/item?token=masked-ba7816bf8f01', '/@kim/mug@2x.png?code=AB-1&sid=7')
    """
    if not _may_hold_secret(url):
        return url
    path, *rest = _SEPARATOR.split(_SESSION_STEP.sub("", _USER.sub(r"\1", url) if "@" in url else url))
    kept, opening, is_in_path = [_path(path, depth)], "", True
    for separator, part in zip(rest[::2], rest[1::2], strict=True):
        if opening and separator not in "?#":
            separator = opening
        is_in_path = is_in_path and separator == ";"
        parameter, slash, steps = part.partition("/") if is_in_path else (part, "", "")
        if (safe := _parameter(parameter, depth)) is None:
            opening = separator if separator in "?#" else ""
        else:
            kept += [separator, safe]
            opening = ""
        if slash:
            kept.append(slash + _path(steps, depth))
    return "".join(kept)


def without_secrets_in(text: str) -> str:
    """For text that may quote URLs, or name files after them.

    >>> without_secrets_in("'/p?id=1&password=x' is kim@shop.example's, line 3")
    "'/p?id=1' is kim@shop.example's, line 3"
    """
    return _WORD.sub(_word, text) if ("/" in text or "?" in text) and _may_hold_secret(text) else text


def is_credential(name: str) -> bool:
    """Whether a name, such as `api_key`, can only be that of a secret."""
    return bool(_VISITORS.fullmatch(_plain(name)))


def _may_hold_secret(text: str) -> bool:
    if "=" in text or "@" in text or "%" in text or "eyJ" in text:
        return True
    lowered = text.lower()
    return bool("sess" in lowered or _SECRET_STEP.search(lowered) or _KEY_PREFIX.search(lowered))


def _is_inert(part: str) -> bool:
    """Whether a part of a URL is nothing but itself: no parameter, escape or address, nor a key by its form."""
    return not ("=" in part or "@" in part or "%" in part or "eyJ" in part or _KEY_PREFIX.search(part))


def _word(found: re.Match[str]) -> str:
    if not _may_hold_secret(found[0]):
        return found[0]
    word = found[0].rstrip("'),.:;]}\\")
    start = quoted.start() if (quoted := _SCHEME.search(word, 0, 200)) else 0
    return word[:start] + without_secrets(word[start:]) + found[0][len(word) :]


def _path(path: str, depth: int) -> str:
    if depth < _MOST_NESTED and _is_inert(path) and not _LONG_RUN.search(path):  # as any random step has
        return path
    return "/".join([_step(before, step, depth) for before, step in pairwise(["", *path.split("/")])])


def _step(before: str, step: str, depth: int) -> str:
    name, equals, value = step.partition("=")
    if equals and _announces_secret(name):
        return f"{name}={_masked(value)}"
    return _masked(step) if _RANDOM.fullmatch(step) and _announces_secret(before) else _value(step, depth)


def _announces_secret(step: str) -> bool:
    name = _plain(step)
    return bool(_VISITORS.fullmatch(name) or _PERHAPS_SECRET.fullmatch(name))


@lru_cache(maxsize=1024)  # a page's URLs share most of their parameters
def _parameter(parameter: str, depth: int) -> str | None:
    written, equals, value = parameter.partition("=")
    if not equals:
        return _value(parameter, depth)
    name = _plain(written)
    if _VISITORS.fullmatch(name) or (_VISITORS_ADDRESS.fullmatch(name) and re.search(r"@|%(25)*40", value)):
        return None
    words = map(str.lower, _NAME_WORD.findall(unquote(written[:100])))
    is_suspect = _PERHAPS_SECRET.fullmatch(name) or not _SECRET_WORDS.isdisjoint(words)
    is_secret = is_suspect and not (_SMALL_NUMBER.fullmatch(value) and "token" not in name)
    if is_secret or (_SECRET_IF_LONG.fullmatch(name) and _RANDOM.fullmatch(unquote(value))):
        return f"{written}={_masked(value)}"
    return f"{_value(written, depth)}={_value(value, depth)}"


def _value(text: str, depth: int) -> str:
    """It may be an address, or a whole URL to return to, under any number of encodings."""
    if depth == _MOST_NESTED:
        return _masked(text)
    if "/" not in text and _is_inert(text):
        return text
    plain = unquote(text, errors="surrogateescape")
    if plain != text:
        safe = without_secrets(plain, depth + 1)
        return text if safe == plain else quote(safe, safe="", errors="surrogateescape")
    if "/" in text:
        return without_secrets(text, depth + 1)
    return _SECRET_BY_FORM.sub(lambda found: _masked(found[0]), text)


@lru_cache(maxsize=256)
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unquote(name[:100])).lower()


def _masked(secret: str) -> str:
    if not secret or _MASK.fullmatch(secret):
        return secret
    return f"masked-{hashlib.sha256(unquote(secret).encode(errors='replace')).hexdigest()[:12]}"

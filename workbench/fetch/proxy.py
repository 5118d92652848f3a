"""The proxy of the settings. No message here repeats its address, which may hold a password."""

import os
from contextlib import suppress

import httpx

from workbench.errors import SettingsError
from workbench.model.folders import SETTINGS_FILE
from workbench.settings import Fetching, with_variables

_VARIABLES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")


def chosen_proxy(settings: Fetching) -> httpx.Proxy | None:
    if not settings.proxy:
        return None
    text = with_variables(settings.proxy, "fetch.proxy")
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text if "://" in text else f"http://{text}")
        # What follows the host is the rest of a password that was not escaped.
        if url.scheme in {"http", "https"} and url.host and url.raw_path == b"/" and not url.fragment:
            return httpx.Proxy(url)
    raise SettingsError(
        'fetch.proxy is not an HTTP or HTTPS proxy\'s address, such as "http://user:${PASSWORD}@proxy.example:3128"'
    )


def proxy_hint(settings: Fetching) -> str:
    """What to add to a failure where the environment has a proxy and the settings have none."""
    name = next(filter(os.environ.get, _VARIABLES), None)
    if settings.proxy or not name:
        return ""
    return f'{name} is set, but is not used unless {SETTINGS_FILE} has proxy = "${{{name}}}" under [fetch]'

"""A workspace's `workbench.toml`. docs/settings.md describes each key."""

import hashlib
import os
import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, SecretStr, ValidationError, model_validator

from workbench.errors import SettingsError, UsageError, WorkbenchError
from workbench.model.codes import Grain
from workbench.model.folders import REPORTS, SETTINGS_FILE
from workbench.model.money import EXPONENTS, THOUSANDTHS_MARKS
from workbench.model.product_urls import country_in, market_in
from workbench.model.record import FIELDS, Field
from workbench.model.schema_org import family, type_named, type_names
from workbench.model.sources import Source
from workbench.model.urls import is_web_url, named_host, named_path, path_of
from workbench.wording import suggestion

_TRACKED_BY_DEFAULT = {
    "Product": ["title", "price", "currency", "availability", "sku", "brand"],
    "Event": ["title", "startDate", "location"],
    "JobPosting": ["title", "description", "datePosted", "hiringOrganization", "jobLocation"],
    "Recipe": ["title", "image", "recipeIngredient", "recipeInstructions"],
    "Article": ["title", "datePublished", "image"],
    "Thing": ["title"],
}


_lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Texts = Annotated[list[str], _listed]

_STARTER = """\
# Settings of the markup workbench. Every key is optional.

[defaults]
grain = "product"  # or "variant", for one record per size, colour and so on

# [sites."shop.example"]
# currency = "EUR"  # for prices whose page states no ISO code
# decimal_mark = ","
# product_url_pattern = "/products/"
# selectors.price = [".product-price"]
"""


def is_xpath(selector: str) -> bool:
    return selector.startswith(("/", "./", "(")) or bool(re.match(r"[a-z-]+\(", selector))


def split_attribute(selector: str) -> tuple[str, str | None]:
    """
    >>> split_attribute("meta.price::attr(content)"), split_attribute("h1::text")
    (('meta.price', 'content'), ('h1', None))
    """
    match = re.fullmatch(r"(.+)::attr\(([^()]+)\)", selector)
    return (match[1], match[2]) if match else (selector.removesuffix("::text"), None)


def _checked_selector(selector: str) -> str:
    import turbohtml  # few workspaces have a selector, and most commands parse no page

    empty = turbohtml.parse("")
    try:
        empty.xpath(selector) if is_xpath(selector) else empty.select(split_attribute(selector)[0])
    except (ValueError, TypeError, NotImplementedError) as error:
        raise ValueError(f"{selector!r} is not a CSS or XPath selector: {error}") from None
    return selector


def _checked_currency(code: str) -> str:
    if code.strip().upper() not in EXPONENTS:
        raise ValueError(f"{code!r} is not an ISO 4217 currency code, such as EUR")
    return code.strip().upper()


def _checked_type(name: str) -> str:
    if known := type_named(name.strip()):
        return known
    hint = suggestion(name, type_names())
    raise ValueError(f"{name!r} is not a schema.org type" + (f"; {hint}" if hint else ""))


def _checked_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _checked_url(url: str) -> str:
    if url and not is_web_url(url):
        raise ValueError("it must begin with https:// or http://")
    return url


_Currency = Annotated[str, AfterValidator(_checked_currency)]
_Sources = dict[Annotated[Field, _lower], Annotated[list[Annotated[Source, _lower]], _listed]]
Selectors = Annotated[list[Annotated[str, AfterValidator(_checked_selector)]], _listed]


def _lowered(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    lowered = {key.lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise ValueError("a key is set twice, in different letter case")
    return lowered


def _laid_over(own: Any, defaults: Any) -> Any:
    if not isinstance(own, dict) or not isinstance(defaults, dict):
        return own
    return defaults | {key: _laid_over(value, defaults.get(key)) for key, value in own.items()}


class Table(BaseModel):
    """A TOML table whose keys may be in any letter case, and must all be known."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        lowered = _lowered(table)
        for key in sorted(lowered.keys() - cls.model_fields.keys()):
            hint = suggestion(key, cls.model_fields) or f"known here: {', '.join(cls.model_fields)}"
            if "." in key or isinstance(lowered[key], dict):
                hint += ' (a host goes in quotes: [sites."shop.example"])'
            raise ValueError(f"unknown setting {key!r}; {hint}")
        return lowered


def _checked_path(path: str) -> str:
    if not (steps := path_of(f"//host/{path}")):
        raise ValueError(f"{path!r} is not a path below the host, such as /uk")
    return steps


def _with_paths_nested(sites: dict[str, Any]) -> dict[str, Any]:
    """Each table such as `shop.example/uk` moves into the `paths` of its host."""
    paths = {name: named_path(name) for name in sites}
    nested = {name: _lowered(site) for name, site in sites.items() if not paths[name]}
    for name in filter(paths.get, sites):
        host = next((other for other in nested if named_host(other) == named_host(name)), named_host(name))
        site = nested.setdefault(host, {})
        if isinstance(site, dict) and isinstance(known := site.get("paths", {}), dict):
            if paths[name] in map(_checked_path, known):
                raise ValueError(f"two tables name the path {name}")
            site["paths"] = known | {paths[name]: sites[name]}
    return nested


class Market(Table):
    """What may differ under a path. All else is judged or read by the host."""

    currency: _Currency | None = None
    decimal_mark: Literal[".", ","] | None = None
    sources: _Sources = {}


class Site(Table):
    grain: Annotated[Grain, _lower] = "product"
    currency: _Currency | None = None
    decimal_mark: Literal[".", ","] | None = None
    entity: Annotated[str, AfterValidator(_checked_type)] = "Product"
    tracked_fields: _Texts | None = None
    placeholders: dict[Annotated[Field, _lower], _Texts] = {}
    sources: _Sources = {}
    selectors: dict[Annotated[Field, _lower], Selectors] = {}
    learn_selectors: bool = True
    keep_personal_data: bool = False
    collect: bool = True
    product_url_pattern: Annotated[str, AfterValidator(_checked_pattern)] | None = None
    start_urls: _Texts = []
    sample: int = pydantic.Field(default=100, ge=1)
    render: bool = False
    paths: dict[Annotated[str, AfterValidator(_checked_path)], Market] = {}

    @model_validator(mode="after")
    def _tracks_known_fields(self) -> Self:
        """Other entities can track any schema.org property, so only a product's are checked."""
        unknown = [name for name in self.tracked_fields or () if name not in FIELDS]
        if unknown and self.sells_products:
            raise ValueError(f"tracked_fields has {unknown[0]!r}; a product has: {', '.join(FIELDS)}")
        return self

    def at(self, url: str | None) -> "Site":
        """These settings, with those of the URL's path laid over them."""
        path = self._path_over(url)
        return self.by_path[path] if path else self

    def market_of(self, url: str | None) -> str | None:
        """The configured path, unless a country or language in the URL says more. `?country=DE` counts as a step."""
        path = max(self._path_over(url).rstrip("/"), market_in(path_of(url)) or "", key=len)
        return "/".join(filter(None, (path, country_in(url)))) or None

    def overridden(self, **changes: str | bool) -> "Site":
        if all(getattr(self, name) == value for name, value in changes.items()):
            return self
        table = self.model_dump(exclude_unset=True) | changes
        if str(changes.get("entity", self.entity)).lower() != self.entity.lower():
            table["tracked_fields"] = None  # they were chosen for another type
        return Site.model_validate(table)

    def _path_over(self, url: str | None) -> str:
        return max((path for path in self.paths if path_of(url).startswith(path)), key=len, default="")

    @cached_property
    def by_path(self) -> dict[str, "Site"]:
        """A path also inherits from the paths above it."""
        sites = {}
        for path in self.paths:
            table = self.model_dump()
            for above in sorted(filter(path.startswith, self.paths)):
                table = _laid_over(self.paths[above].model_dump(exclude_defaults=True), table)
            sites[path] = Site.model_validate(table)
        return sites

    @cached_property
    def sells_products(self) -> bool:
        return self.entity in family("Product")

    @cached_property
    def decimal_marks(self) -> str:
        """The separators that are decimal marks even before three digits."""
        return self.decimal_mark or THOUSANDTHS_MARKS.get(self.currency or "", "")

    @cached_property
    def searches_all_scripts(self) -> bool:
        """Under these settings even full markup may yield to the page's state."""
        orders = [*self.sources.values(), *(order for own in self.paths.values() for order in own.sources.values())]
        return bool(self.placeholders) or any("embedded" in order for order in orders)

    @cached_property
    def tracked(self) -> list[str]:
        """The fields that coverage and completeness count."""
        usual = next(fields for entity, fields in _TRACKED_BY_DEFAULT.items() if self.entity in family(entity))
        return self.tracked_fields or usual

    @cached_property
    def hash(self) -> str:
        """Changes whenever a setting that shapes records does."""
        unrelated = {"collect", "product_url_pattern", "start_urls", "sample", "render"}
        text = self.model_dump_json(exclude=unrelated, exclude_defaults=True)
        return hashlib.sha256(text.encode()).hexdigest()[:12]


class Storage(Table):
    retention_days: int = pydantic.Field(default=30, ge=0)


class Fetching(Table):
    contact: str | None = None
    delay_seconds: float = pydantic.Field(default=2.0, ge=0)
    timeout_seconds: float = pydantic.Field(default=30.0, gt=0)
    parallel_hosts: int = pydantic.Field(default=8, ge=1)
    chromium: str | None = None
    proxy: SecretStr | None = None


class Notifying(Table):
    addresses: Annotated[list[SecretStr], _listed] = []
    reports_url: Annotated[str, AfterValidator(_checked_url)] = ""


class LanguageModel(Table):
    provider: Annotated[Literal["anthropic", "openai"], _lower]
    model: str
    base_url: str | None = None
    api_key_env: str | None = None
    max_calls: int = pydantic.Field(default=100, ge=0)
    timeout_seconds: float = pydantic.Field(default=30.0, gt=0)


class Settings(Table):
    defaults: Site = Site()
    sites: dict[str, Site] = {}
    store: Storage = Storage()
    fetch: Fetching = Fetching()
    notify: Notifying = Notifying()
    llm: LanguageModel | None = None

    @pydantic.field_validator("sites")
    @classmethod
    def _by_host(cls, sites: dict[str, Site]) -> dict[str, Site]:
        by_host = {named_host(name): site for name, site in sites.items()}
        if len(by_host) < len(sites):
            raise ValueError("two tables name the same host; letter case and a leading www. do not count")
        return by_host

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, tables: Any) -> Any:
        """Each site's table is laid over the defaults before either is checked."""
        tables = _lowered(tables)
        defaults, sites = _lowered(tables.get("defaults", {})), tables.get("sites")
        if not isinstance(defaults, dict) or not isinstance(sites, dict):
            return tables
        sites = _with_paths_nested(sites)
        return tables | {"sites": {host: _laid_over(site, defaults) for host, site in sites.items()}}

    def site(self, host: str) -> Site:
        """The host's own settings, over the defaults."""
        return self.sites.get(host, self.defaults)

    def overridden(self, **changes: str | None) -> Self:
        """These settings with options such as `grain` forced on every site; None changes nothing."""
        forced = {key: value for key, value in changes.items() if value is not None}
        try:
            sites = {host: site.overridden(**forced) for host, site in self.sites.items()}
            return self.model_copy(update={"defaults": self.defaults.overridden(**forced), "sites": sites})
        except ValidationError as error:
            raise UsageError(_explained(error.errors()[0])) from None

    @classmethod
    def checked(cls, tables: dict[str, Any], place: str) -> Self:
        try:
            return cls.model_validate(tables)
        except ValidationError as error:
            # A mistake in the defaults comes back in every site that inherits it.
            faults = [fault for fault in error.errors() if fault["loc"][:1] == ("defaults",)] or error.errors()
            raise SettingsError("\n".join(f"{place}: {_explained(fault)}" for fault in faults)) from None


def _explained(fault: Any) -> str:
    key = ".".join(f'"{step}"' if "." in str(step) else str(step) for step in fault["loc"] if step != "[key]")
    # An address may hold a password, and is not repeated.
    own_words = fault["type"] in {"value_error", "missing"} or re.search("://|@", repr(fault["input"]))
    message = fault["msg"].removeprefix("Value error, ") + ("" if own_words else f", not {fault['input']!r}")
    return f"{key}: {message}" if key else message


def with_variables(address: SecretStr, key: str) -> str:
    """The address with each `${NAME}` read from the environment. A user name, password or query value is escaped."""
    text = re.sub(r"^\$(\w+)$", r"${\1}", address.get_secret_value().strip())

    def filled(found: re.Match[str]) -> str:
        if not (value := os.environ.get(found[1], "").strip()):
            raise SettingsError(f"{key} needs the environment variable {found[1]}, which is not set")
        is_part = text.endswith((":", "="), 0, found.start()) or text.startswith(":", found.end())
        return quote(value, safe="", errors="surrogateescape") if is_part else value

    return re.sub(r"\$\{(\w+)\}", filled, text)


def load_settings(folder: Path) -> Settings:
    """The folder's settings, or the defaults where it has no settings file."""
    path = folder / SETTINGS_FILE
    if not path.exists():
        return Settings()
    try:
        return Settings.checked(tomllib.loads(path.read_text("utf-8-sig")), str(path))
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: TOML must be saved as UTF-8") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(f"{path}: {error}") from None


def create_workspace(folder: Path) -> list[Path]:
    """Add what the folder lacks, and return the files that are new."""
    settings = folder / SETTINGS_FILE
    try:
        (folder / REPORTS).mkdir(parents=True, exist_ok=True)
        if settings.exists():
            return []
        settings.write_text(_STARTER, "utf-8")
    except OSError as error:
        raise WorkbenchError(f"cannot make a workspace in {folder}: {error.strerror}") from None
    return [settings]

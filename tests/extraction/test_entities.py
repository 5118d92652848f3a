import pytest

import workbench
from tests.extraction.pages import URL, codes, extracted, node, offer, record
from workbench.errors import UsageError

HALL = node("Place", name="Corn Hall", address=node("PostalAddress", postalCode="01234"))


def event(name="Harvest Fair", **more):
    return node("MusicEvent", name=name, **more)


def test_properties_are_typed_and_each_has_a_pointer(syntax):
    fair = event(
        startDate="2026-09-01T19:30:00+0200",
        endDate="2026-09-02",
        location=HALL,
        remainingAttendeeCapacity="0",
        isAccessibleForFree=False,
        offers=offer("0"),
    )
    found = record(event("Other Night", url="/e/2"), fair, syntax=syntax, heading="Harvest Fair", entity="event")
    assert (found.status, found.entity_type, found.title, found.price, found.coverage) == (
        "ok",
        "MusicEvent",
        "Harvest Fair",
        "0.00",
        1,
    )
    assert found.properties == {
        "name": "Harvest Fair",
        "startDate": "2026-09-01T19:30:00+02:00",
        "endDate": "2026-09-02",
        "location": HALL,
        "remainingAttendeeCapacity": 0,
        "isAccessibleForFree": False,
        "offers": offer("0"),
    }
    assert found.provenance["startDate"].pointer == f"{syntax}[2].startDate"
    assert not found.warnings


def test_absent_null_and_empty_differ():
    found = extracted(event(startDate=None, location=""), entity="Event")
    assert found.record.properties == {"name": "Harvest Fair", "startDate": None, "location": ""}
    assert found.outcome.facts.filled_fields == ["title"]


@pytest.mark.parametrize(
    ("data", "entity", "code"),
    [
        (node("JobPosting", title="Baker", datePosted="2027-01-01"), "JobPosting", "future_date"),
        (node("NewsArticle", headline="Baker", datePublished="01/02/2026"), "Article", "invalid_date"),
        (node("Recipe", name="Baker", publisher={"@id": "#gone"}), "Recipe", "unresolved_reference"),
    ],
)
def test_other_entities_have_titles_and_warnings(data, entity, code):
    found = record(data, entity=entity)
    assert (found.title, codes(found)) == ("Baker", {code})


def test_only_the_events_of_the_main_organisation_belong_to_it(syntax):
    ours = node("Organization", name="Corn Club", url=URL, event=event("Listed")) | {"@id": "#club"}
    found = extracted(
        node("Organization", name="Directory", url="https://directory.example/about") | {"@id": "#site"},
        event("Theirs", organizer={"@id": "#site"}, sponsor={"@id": "#club"}),
        event("Points back", organizer={"@id": "#club"}),
        event("Written out", organizer=node("Organization", name="Corn Club", url=URL)),
        event("Nobody's"),
        ours,
        syntax=syntax,
    )
    club = found.main("Organization")
    assert club.text("name") == "Corn Club"
    assert [each.text("name") for each in found.graph.linked(club, "Event")] == ["Points back", "Written out", "Listed"]


def test_an_unknown_type_is_refused():
    with pytest.raises(UsageError, match="did you mean 'Event'"):
        workbench.extract("", entity="Evnet")

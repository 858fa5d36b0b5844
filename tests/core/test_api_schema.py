import pytest
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from playwright.sync_api import expect

from annotations.core.schema import generate
from tests.support.browser import PHONE, inspect
from tests.support.routes import RULES


@pytest.fixture(scope="module")
def schema():
    return generate()


def operations(schema):
    return {
        f"{method.upper()} {path.removeprefix('/api/')}": operation
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    }


def test_the_schema_is_valid_and_generates_without_warnings():
    validate_schema(generate())
    assert not GENERATOR_STATS


def test_every_operation_is_in_the_schema_with_a_summary(schema):
    assert [route for route, operation in operations(schema).items() if not operation.get("summary")] == []
    assert len(schema["paths"]) == sum(route.startswith("/api/") and RULES[route] != ["public"] for route in RULES)


def test_the_schema_says_what_a_handler_takes_and_gives(schema):
    found = operations(schema)

    def body(route):
        content = found[route]["requestBody"]["content"]
        name = next(iter(content.values()))["schema"]["$ref"].rpartition("/")[2]
        return list(content), schema["components"]["schemas"][name]

    media_types, bonus = body("POST studies/{id}/workers/{pseudonym}/bonus/")
    assert (media_types, bonus["required"]) == (["application/json"], ["cents", "reason"])
    media_types, notes = body("POST projects/{id}/notes/")
    assert (media_types, notes["properties"]["files"]["items"]["format"]) == (["multipart/form-data"], "binary")
    assert "requestBody" not in found["POST studies/{id}/open/"]
    assert "202" in found["POST datasets/{id}/simplify/"]["responses"]

    jobs = found["GET projects/{id}/jobs/"]
    assert {each["name"] for each in jobs["parameters"]} == {"id", "dataset", "kind", "state", "page", "page_size"}
    page = jobs["responses"]["200"]["content"]["application/json"]["schema"]
    page = schema["components"]["schemas"][page["$ref"].rpartition("/")[2]]
    assert page["properties"]["results"]["items"] == {"$ref": "#/components/schemas/Job"}


def untyped_parts(part, place):
    """Yield the place of each value in a schema about which it says nothing, or only that it is some object."""
    if not part.keys() & {"$ref", "type", "enum", "allOf", "anyOf", "oneOf"}:
        yield place
    if part.get("type") == "object" and not (part.get("properties") or part.get("additionalProperties")):
        yield place
    for name, each in part.get("properties", {}).items():
        yield from untyped_parts(each, f"{place}.{name}")
    combined = [each for key in ("allOf", "anyOf", "oneOf") for each in part.get(key, ())]
    for each in (*combined, part.get("items"), part.get("additionalProperties")):
        if each or (each == {} and part.get("type") == "array"):
            yield from untyped_parts(each, f"{place}[]")


def test_no_response_is_untyped(schema):
    bodies = dict(schema["components"]["schemas"])
    for route, operation in operations(schema).items():
        for status, response in operation["responses"].items():
            assert ("content" in response) == (status != "204"), route
            bodies |= {f"{route} {status}": each["schema"] for each in response.get("content", {}).values()}
    assert [place for name, body in bodies.items() for place in untyped_parts(body, name)] == []


def test_the_docs_work_offline_and_can_try_a_route(laymaker, new_page):
    token = laymaker.run("user", "token").stdout.strip()
    with laymaker.serving() as address:
        page, requested = new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        assert "unsafe" not in page.goto(f"{address}/api/docs/").headers["content-security-policy"]
        expect(page.locator(".opblock").first).to_be_visible()
        inspect(page, "api-docs")

        page.get_by_role("button", name="Authorize", exact=True).click()
        page.get_by_role("textbox", name="Value:").fill(f"Token {token}")
        page.get_by_role("button", name="Apply credentials").click()
        page.get_by_role("button", name="Close", exact=True).last.click()
        page.get_by_placeholder("Filter by tag").fill(operations(generate())["POST projects/"]["tags"][0])
        page.get_by_text("Create a project, with you as its owner").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("201")
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert {url for url in requested if not url.startswith((address, "data:"))} == set()

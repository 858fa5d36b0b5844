"""The example that the API's documentation shows for each JSON request.

Without one, the page makes up a value for every optional field, and the server refuses that body.
"""

from typing import Any

Schema = dict[str, Any]


def add_request_examples(result: Schema, **_: object) -> Schema:
    """Give each JSON body of a whole OpenAPI schema an example that has only its required fields, and return it."""
    named = result["components"]["schemas"]
    for operation in (each for by_method in result["paths"].values() for each in by_method.values()):
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            body["example"] = _least_value(body["schema"], "", named)
    return result


def _least_value(schema: Schema, name: str, named: Schema) -> object:
    """Return the smallest value that fits a schema. A text stands for itself by the `name` of its field."""
    if "$ref" in schema:
        schema = named[schema["$ref"].rpartition("/")[2]]
    if "enum" in schema:
        return [each for each in schema["enum"] if each is not None][-1]  # Among roles, the last allows the least.
    if schema.get("nullable"):
        return None
    match schema.get("type"):
        case "string":
            return f"your {name}"
        case "integer" | "number":
            return schema.get("minimum", 0)
        case "boolean":
            return False
        case "array":
            return [_least_value(schema["items"], name, named)]
    return {key: _least_value(schema["properties"][key], key, named) for key in schema.get("required", ())}

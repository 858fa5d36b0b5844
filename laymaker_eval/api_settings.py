REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotations.core.api_input.HashedTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotations.core.api_input.BoundedJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "annotations.core.api_input.Paging",
    "DEFAULT_SCHEMA_CLASS": "annotations.core.schema.EndpointSchema",
    "EXCEPTION_HANDLER": "annotations.core.api.handle_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "laymaker-eval API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Make a token on the [Account page](/account/) or with `laymaker user token`, and send it as "
        "`Authorization: Token …`. To try a route here, choose Authorize and enter `Token` and then the token."
    ),
    "COMPONENT_SPLIT_REQUEST": True,  # Without it, an uploaded file is described as an address.
    "POSTPROCESSING_HOOKS": [],  # Choices stay beside their fields, since several kinds share the name `state`.
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATION_PARAMETERS": False,
}

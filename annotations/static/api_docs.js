const docs = document.getElementById("docs");

SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  defaultModelExpandDepth: 4,
  defaultModelsExpandDepth: -1,
  defaultModelRendering: "model",
  filter: true, // Swagger UI draws only the visible part of a list this long, so the browser cannot search it.
  validatorUrl: null, // By default the schema's address is sent to a public validator.
});

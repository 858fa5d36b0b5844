const docs = document.getElementById("docs");

SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  defaultModelExpandDepth: 4,
  defaultModelsExpandDepth: -1,
  defaultModelRendering: "model",
  validatorUrl: null, // By default the schema's address is sent to a public validator.
});

// Starts Swagger UI on #explorer. With data-csrf, its requests use the browser's session.

const element = document.getElementById("explorer");
const { url, csrf } = element.dataset;

const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

SwaggerUIBundle({
  url,
  domNode: element,
  validatorUrl: null,
  tryItOutEnabled: Boolean(csrf),
  defaultModelsExpandDepth: csrf ? 1 : 0,
  // The page's own header says what these would.
  plugins: [() => ({ components: { InfoContainer: () => null, ServersContainer: () => null } })],
  requestInterceptor(request) {
    if (csrf) request.headers["X-CSRFToken"] = csrf;
    return request;
  },
});

// Swagger UI leaves its request editors without a label, and its examples out of the keyboard's reach.
new MutationObserver(() => {
  for (const editor of element.querySelectorAll("textarea:not([aria-label])")) {
    editor.ariaLabel = "Request body";
  }
  for (const example of element.querySelectorAll("pre:not([tabindex])")) example.tabIndex = 0;
}).observe(element, { childList: true, subtree: true });

// Loaded before a Node agent, so that it finds our SDK and its dependencies, and may be TypeScript.
import { existsSync, readFileSync, statSync } from 'node:fs';
import module from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { isMainThread } from 'node:worker_threads';

const SDKS = new Map([
  ['@getcliqio/cliq-sdk', new URL('../../sdk/index.mjs', import.meta.url).href],
  ['@cendriix/sdk', new URL('../../sdk/cendriix.mjs', import.meta.url).href],
]);
const OPTIONS = new URL(import.meta.url).searchParams;
// The folders in which the daemon has installed what the agent needs.
const MODULES = OPTIONS.getAll('modules');
const COMPILES = OPTIONS.has('typescript');
const TYPESCRIPT = /^file:[^?#]*\.m?ts(?:$|[?#])/;

const isOwn = (url) => url?.startsWith('file:') && !url.includes('/node_modules/');

export function resolve(specifier, context, next) {
  if (SDKS.has(specifier)) return { url: SDKS.get(specifier), format: 'module', shortCircuit: true };
  const { parentURL } = context;
  if (COMPILES && specifier.startsWith('.') && TYPESCRIPT.test(parentURL)) {
    return next(sourceOf(specifier, parentURL), context);
  }
  const folder = isOwn(parentURL) && installedIn(specifier, parentURL);
  return next(specifier, folder ? { ...context, parentURL: folder } : context);
}

/** Which of MODULES has the package. A local package in one of them finds its own. */
function installedIn(specifier, parentURL) {
  const [name] = /^(?:@[\w.~-]+\/)?\w[\w.~-]*(?=$|\/)/.exec(specifier) ?? [];
  if (!name || MODULES.some((folder) => parentURL.startsWith(new URL('.', folder)))) return null;
  return MODULES.find((folder) => existsSync(new URL(`${folder}/${name}`)));
}

/** TypeScript lets `./util.ts` be imported as `./util.js` or `./util`. */
function sourceOf(specifier, parentURL) {
  const endings = ['.ts', '.js', '/index.ts'];
  const guesses = [specifier, specifier.replace(/js$/, 'ts'), ...endings.map((e) => specifier + e)];
  const isFile = (url) => existsSync(url) && statSync(url).isFile();
  return guesses.find((guess) => isFile(new URL(guess, parentURL))) ?? specifier;
}

export function load(url, context, next) {
  if (COMPILES && TYPESCRIPT.test(url)) {
    return { format: 'module', source: compiled(url), shortCircuit: true };
  }
  // `npm init` writes `"type": "commonjs"`, under which Node refuses a file that has `import`.
  const isScript = isOwn(url) && url.endsWith('.js') && context.format === 'commonjs';
  return next(url, isScript && !compilesAsCommonJs(url) ? { ...context, format: 'module' } : context);
}

function compiled(url) {
  const { transformSync } = module.createRequire(url)('@swc/wasm-typescript');
  const filename = fileURLToPath(url);
  // As in tsc, an import of a type need not say `type`.
  const options = { mode: 'transform', sourceMap: true, transform: { verbatimModuleSyntax: false } };
  try {
    const { code, map } = transformSync(readFileSync(filename, 'utf8'), { ...options, filename });
    const encoded = Buffer.from(map).toString('base64');
    return `${code}\n//# sourceMappingURL=data:application/json;base64,${encoded}`;
  } catch ({ message, startLine, snippet }) {
    throw new SyntaxError(`${filename}:${startLine}: ${message}\n${snippet}`);
  }
}

function compilesAsCommonJs(url) {
  const source = readFileSync(new URL(url), 'utf8').replace(/^\uFEFF/, '');
  try {
    compileFunction(source, ['exports', 'require', 'module', '__filename', '__dirname']);
    return true;
  } catch {
    return false;
  }
}

if (module.registerHooks) {
  module.registerHooks({ resolve, load });
} else if (isMainThread) {
  // Before Node 22.15 there is only `register`, which loads this file again in a thread of its own.
  module.register(import.meta.url);
  // Nor do its hooks see `require`, which is what TypeScript compiles to in such a package.
  const resolveFilename = module._resolveFilename;
  module._resolveFilename = (request, ...rest) =>
    SDKS.has(request) ? fileURLToPath(SDKS.get(request)) : resolveFilename.call(module, request, ...rest);
}

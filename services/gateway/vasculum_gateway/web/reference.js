// The API reference, rendered from the gateway's OpenAPI document.
import { capitalised } from "./lib/format.js";
import { html, render, useEffect, useLoad } from "./lib/ui.js";
import { Loaded, Table } from "./parts/states.js";

const LIMITS = {
  minimum: "at least",
  exclusiveMinimum: "above",
  maximum: "at most",
  maxLength: "length at most",
  maxItems: "items at most",
};
const titleOf = (operation) => capitalised(operation.summary.toLowerCase());
const schemaName = (schema) => schema.$ref?.split("/").at(-1);

/** Text with `code` in it. */
const prose = (text = "") => text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

function typeOf(schema = {}) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (schema.$ref) return html`<a href="#${schemaName(schema)}">${schemaName(schema)}</a>`;
  if (choices) return choices.map((each, index) => [index > 0 && " | ", typeOf(each)]);
  if (schema.enum || "const" in schema)
    return (schema.enum ?? [schema.const]).map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return ["[", schema.prefixItems.map((each, index) => [index > 0 && ", ", typeOf(each)]), "]"];
  if (schema.type === "array") return ["list of ", typeOf(schema.items)];
  if (schema.additionalProperties instanceof Object) return ["map of ", typeOf(schema.additionalProperties)];
  return schema.format === "binary" || schema.contentMediaType ? "file" : (schema.format ?? schema.type ?? "any");
}

function Fields({ title, fields }) {
  function row({ name, required, schema, description = schema.description }) {
    const bounds = { ...schema, ...schema.anyOf?.[0] };
    const notes = Object.entries(LIMITS).flatMap(([key, words]) =>
      Math.abs(bounds[key]) < 2 ** 31 ? `${words} ${bounds[key]}` : [],
    );
    if (required) notes.unshift("required");
    if (![undefined, '""', "[]", "{}", "null"].includes(JSON.stringify(schema.default)))
      notes.push(`default ${JSON.stringify(schema.default)}`);
    return html`<tr>
      <th scope="row"><code>${name}</code></th>
      <td>${typeOf(schema)}</td>
      <td>${prose(description)} <span class="faint">${notes.join(", ")}</span></td>
    </tr>`;
  }
  return fields.length > 0 && html`<${Table} columns=${[title, "Type", "Meaning"]}>${fields.map(row)}<//>`;
}

const propertiesOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));

function Operation({ method, path, operation, schemas }) {
  const [mediaType, { schema }] = Object.entries(operation.requestBody?.content ?? {})[0] ?? ["", {}];
  const body = schemas[schemaName(schema?.anyOf?.[0] ?? schema ?? {})] ?? schema ?? {};
  const replies = Object.entries(operation.responses).filter(([status]) => status.startsWith("2"));
  return html`<section class="panel" id=${operation.operationId}>
    <h3><span class="chip method-${method}">${method.toUpperCase()}</span> <code>${path}</code></h3>
    <p>${prose(operation.description ?? `${titleOf(operation)}.`)}</p>
    <${Fields} title="Query parameter" fields=${(operation.parameters ?? []).filter((each) => each.in === "query")} />
    <${Fields} title=${mediaType.includes("json") ? "JSON field" : "Form field"} fields=${propertiesOf(body)} />
    ${replies.map(([status, { content, description }]) => {
      const reply = content?.["application/json"]?.schema;
      return html`<p><strong>${status}</strong> ${reply ? typeOf(reply) : description}</p>`;
    })}
  </section>`;
}

function Reference({ api }) {
  const { schemas } = api.components;
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
  );
  const topics = [...Map.groupBy(operations, ({ operation }) => capitalised(operation.tags?.[0] ?? "other"))].sort(
    ([a], [b]) => a.localeCompare(b),
  );
  useEffect(() => document.getElementById(location.hash.slice(1))?.scrollIntoView(), []);
  return html`<div class="reference">
    <nav aria-label="Routes">
      <a class="brand" href="./"><img src="app/icon.svg" alt="" />Vasculum</a>
      ${topics.map(
        ([topic, routes]) =>
          html`<h2>${topic}</h2>
            ${routes.map(({ operation }) => html`<a href="#${operation.operationId}">${titleOf(operation)}</a>`)}`,
      )}
    </nav>
    <main>
      <h1>API reference <span class="faint">${api.info.version}</span></h1>
      <p>${prose("Send a key as `Authorization: Bearer KEY` or `X-API-Key: KEY`.")}</p>
      <p>${prose("Errors are RFC 9457 problem documents, with the cause in `detail`.")}</p>
      <p>Client generators can use <a href="openapi.json">openapi.json</a>.</p>
      ${topics.map(
        ([topic, routes]) =>
          html`<h2>${topic}</h2>
            ${routes.map((route) => html`<${Operation} ...${route} schemas=${schemas} />`)}`,
      )}
      <h2>Shapes</h2>
      ${Object.entries(schemas)
        .filter(([name]) => !name.startsWith("Body_"))
        .map(
          ([name, schema]) =>
            html`<section class="panel" id=${name}>
              <h3>${name}</h3>
              ${schema.description && html`<p>${prose(schema.description)}</p>`}
              <${Fields} title="Field" fields=${propertiesOf(schema)} />
            </section>`,
        )}
    </main>
  </div>`;
}

function Page() {
  const loaded = useLoad(async () => (await fetch("openapi.json")).json(), []);
  return html`<${Loaded} from=${loaded}>${(api) => html`<${Reference} api=${api} />`}<//>`;
}

render(html`<${Page} />`, document.getElementById("app"));

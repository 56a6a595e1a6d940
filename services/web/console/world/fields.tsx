import { Fragment, type JSX } from "preact";

const MAX_ITEMS = 50;

function isScalar(value: unknown): boolean {
  return value === null || typeof value !== "object";
}

function formatScalar(value: unknown): string {
  if (value === null) return "none";
  return typeof value === "number" && !Number.isInteger(value) ? value.toFixed(3) : String(value);
}

/** A scalar, a vector, or a list or a record with nothing in it. */
function asOneLine(value: unknown): string | undefined {
  if (isScalar(value)) return formatScalar(value);
  const parts = Object.values(value as object);
  if (parts.length === 0) return "empty";
  return Array.isArray(value) && parts.length <= 4 && parts.every(isScalar)
    ? parts.map(formatScalar).join(", ")
    : undefined;
}

/** A record by field, or a list by index, as the API gives them. Hovering shows a number's exact value. */
export function Fields({ of }: { of: object }): JSX.Element {
  const entries = Object.entries(of);
  const shown = Array.isArray(of)
    ? entries.slice(0, MAX_ITEMS)
    : entries.sort(([a], [b]) => a.localeCompare(b));
  return (
    <dl class="facts">
      {shown.map(([name, value]) => {
        const line = asOneLine(value);
        return (
          <Fragment key={name}>
            <dt>{name}</dt>
            {line === undefined ? (
              <dd class="nested">
                <Fields of={value} />
              </dd>
            ) : (
              <dd title={JSON.stringify(value)}>{line}</dd>
            )}
          </Fragment>
        );
      })}
      {entries.length > shown.length && <dt>and {entries.length - shown.length} more</dt>}
    </dl>
  );
}

const WHOLE = new Intl.NumberFormat("en");
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function formatCount(count: number | bigint): string {
  return WHOLE.format(count);
}

/** Such as "1 entity" or "2,000 entities". */
export function counted(count: number | bigint, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${Number(count) === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 999_500) return `${ROUGH.format(bytes / 1e6)} MB`;
  return bytes >= 999.5 ? `${ROUGH.format(bytes / 1e3)} kB` : `${Math.round(bytes)} B`;
}

export function formatMilliseconds(milliseconds: number): string {
  return milliseconds >= 0.9995 ? `${ROUGH.format(milliseconds)} ms` : `${Math.round(milliseconds * 1e3)} µs`;
}

/** Such as "0:07" or "1:02:03". */
export function formatClock(seconds: number): string {
  const whole = Math.floor(seconds);
  const two = (value: number) => String(Math.floor(value) % 60).padStart(2, "0");
  return whole >= 3600
    ? `${Math.floor(whole / 3600)}:${two(whole / 60)}:${two(whole)}`
    : `${Math.floor(whole / 60)}:${two(whole)}`;
}

/** The time of day, with the date unless that is today's. */
export function formatMoment(date: Date): string {
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(
    undefined,
    today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" },
  );
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The latest of something, which is sent at most once in an interval. */
export class Standing<T> {
  value: T | undefined;
  isSent = true;
  #nextMs = 0;

  set(value: T): void {
    this.value = value;
    this.isSent = false;
  }

  get dueMs(): number {
    return this.isSent || this.value === undefined ? Number.POSITIVE_INFINITY : this.#nextMs;
  }

  take(nowMs: number, intervalMs: number, hurry: boolean): T | undefined {
    if (this.isSent || this.value === undefined || (nowMs < this.#nextMs && !hurry)) return undefined;
    this.isSent = true;
    this.#nextMs = nowMs + intervalMs;
    return this.value;
  }
}

import { Code, ConnectError } from "@connectrpc/connect";
import { invalidArgument } from "../errors.js";
import { CONSTANTS } from "./abi.js";
import type { Core } from "./core.js";

type Option = keyof typeof CONSTANTS.OPTION;

/** What a call on a tactus_client needs. */
export interface CoreClient {
  readonly core: Core;
  readonly id: number;
}

function destroy({ core, id }: CoreClient): void {
  if (!core.failure) core.api.destroy(id);
}

const unreachable = new FinalizationRegistry(destroy);

/** A tactus_client. A world can be read after its client has closed, so it is freed once nothing refers to it. */
export class Handle implements CoreClient {
  readonly core: Core;
  readonly id: number;

  constructor(core: Core) {
    core.check(core.api.create(core.out));
    this.core = core;
    this.id = core.memory.uint32(core.out);
    unreachable.register(this, { core, id: this.id }, this);
  }

  /** Frees it now. */
  destroy(): void {
    unreachable.unregister(this);
    destroy(this);
  }

  // Each of these leaves an option alone if its value is undefined. `name` is the package's own, for errors.

  setText(option: Option, name: string, value: string | undefined): void {
    if (value === undefined) return;
    if (typeof value !== "string") throw invalidArgument(`${name} must be a string`);
    const { core } = this;
    this.#check(name, core.api.set_option_text(this.id, CONSTANTS.OPTION[option], core.text(value)));
  }

  setInteger(option: Option, name: string, value: number | bigint | undefined): void {
    if (value === undefined) return;
    const whole = wholeNumber(name, value);
    this.#check(name, this.core.api.set_option_integer(this.id, CONSTANTS.OPTION[option], whole));
  }

  setNumber(option: Option, name: string, value: number | undefined): void {
    if (value === undefined) return;
    this.#check(name, this.core.api.set_option_number(this.id, CONSTANTS.OPTION[option], value));
  }

  #check(name: string, code: number): void {
    try {
      this.core.check(code);
    } catch (error) {
      throw code === Code.InvalidArgument
        ? invalidArgument(`${name}: ${ConnectError.from(error).rawMessage}`)
        : error;
    }
  }
}

/** A number that is not negative, as the module takes it. */
export function wholeNumber(name: string, value: number | bigint): bigint {
  if ((typeof value === "bigint" || Number.isSafeInteger(value)) && value >= 0 && value < 2n ** 63n)
    return BigInt(value);
  throw invalidArgument(`${name} must be a whole number below 2^63, and a bigint from 2^53 up, not ${value}`);
}

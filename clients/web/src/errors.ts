import { Code, ConnectError } from "@connectrpc/connect";

/** The server sent what no server should. */
export const dataLoss = (message: string): ConnectError => new ConnectError(message, Code.DataLoss);

export const invalidArgument = (message: string): ConnectError =>
  new ConnectError(message, Code.InvalidArgument);

export const failedPrecondition = (message: string): ConnectError =>
  new ConnectError(message, Code.FailedPrecondition);

export const resourceExhausted = (message: string): ConnectError =>
  new ConnectError(message, Code.ResourceExhausted);

export const unavailable = (message: string): ConnectError => new ConnectError(message, Code.Unavailable);

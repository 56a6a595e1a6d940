import { Code, ConnectError } from "@connectrpc/connect";

/** From a gRPC code's number, which is not OK. */
export const errorOf = (code: number, message: string): ConnectError =>
  new ConnectError(message, code in Code ? code : Code.Unknown);

export const invalidArgument = (message: string): ConnectError =>
  new ConnectError(message, Code.InvalidArgument);

export const failedPrecondition = (message: string): ConnectError =>
  new ConnectError(message, Code.FailedPrecondition);

export const resourceExhausted = (message: string): ConnectError =>
  new ConnectError(message, Code.ResourceExhausted);

export const unavailable = (message: string): ConnectError => new ConnectError(message, Code.Unavailable);

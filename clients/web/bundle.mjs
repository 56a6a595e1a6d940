// The entry of tactus-client.js. A page with no import map has no other way to reach @tactus/client/api.
/*! Includes @bufbuild/protobuf (Apache-2.0 AND BSD-3-Clause), @connectrpc/connect and @connectrpc/connect-web (Apache-2.0). */
export * from "@tactus/client";
export * as api from "@tactus/client/api";
